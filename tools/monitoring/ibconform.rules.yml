# Prometheus alert rules for the metrics of `ibconform --prometheus`.
groups:
  - name: ibconform
    rules:
      - alert: IbconformCheckFails
        expr: ibconform_check_failures{command!="watch"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.check }} fails on {{ $labels.instance }}"
          description: "Run `ibconform explain {{ $labels.check }}`, and open the run's HTML report."
      - alert: IbconformCouldNotTest
        expr: ibconform_exit_status == 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "ibconform {{ $labels.command }} could not test on {{ $labels.instance }}"
          description: "The port, the SM or the key is the trouble. The unit's journal says which."
      - alert: IbconformReportIsOld
        expr: >-
          time() - ibconform_report_timestamp_seconds{command!="watch"} > 3 * 3600
          or time() - ibconform_report_timestamp_seconds{command="watch"} > 300
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.report }} on {{ $labels.instance }} is no longer written"
          description: "Its metrics say nothing of the present. Look at the unit and its timer."
      - alert: InfinibandSaSilent
        expr: ibconform_watch_open_outage_seconds > 60
        labels: {severity: critical}
        annotations:
          summary: "The SA has not answered {{ $labels.instance }} for over a minute"
          description: "No new connection can be made. Run `sminfo`, and read the SMs' logs."
      - alert: InfinibandMasterChanged
        expr: increase(ibconform_watch_master_changes_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Another SM has become master"
          description: "If that was not planned, read the old master's log."
      - alert: InfinibandNoStandby
        expr: ibconform_watch_standbys == 0 and max_over_time(ibconform_watch_standbys[7d]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The fabric had a standby SM, and now has none"
          description: "No SM would take over from the master. Start the standby again."
      - alert: InfinibandPKeysChanged
        expr: ibconform_watch_lost{kind="pkeys"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} ports have other P_Keys than when the watch began"
          description: "Look at the master's partition file. If it was planned, restart ibconform-watch.service."
      - alert: InfinibandRegistrationsLost
        expr: ibconform_watch_lost{kind!~"nodes|pkeys"} > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.kind }} have not come back"
          description: "The journal of ibconform-watch.service says when they went."
