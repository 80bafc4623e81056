# For `promtool test rules`: each alert fires when it should, and none does on a healthy fabric.
rule_files: [../../tools/monitoring/ibconform.rules.yml]
tests:
  - name: a healthy fabric, with a short outage and losses that come back
    interval: 1m
    input_series:
      - {series: 'ibconform_check_failures{command="run",check="route.hosts"}', values: 0x30}
      - {series: 'ibconform_exit_status{command="run"}', values: 0x30}
      - {series: 'ibconform_report_timestamp_seconds{command="run"}', values: 0x30}
      - {series: 'ibconform_report_timestamp_seconds{command="watch"}', values: 0+60x30}
      - {series: 'ibconform_watch_open_outage_seconds{command="watch"}', values: 0x10 40 0x19}
      - {series: 'ibconform_watch_master_changes_total{command="watch"}', values: 0x30}
      - {series: 'ibconform_watch_standbys{command="watch"}', values: 0x30}
      - {series: 'ibconform_watch_lost{command="watch",kind="services"}', values: 0x11 2x5 0x13}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
  - name: everything goes wrong
    interval: 1m
    input_series:
      - {series: 'ibconform_check_failures{command="run",check="route.hosts",instance="n1"}', values: 1x200}
      - {series: 'ibconform_exit_status{command="diff"}', values: 3x200}
      - {series: 'ibconform_report_timestamp_seconds{command="run"}', values: 0x200}
      - {series: 'ibconform_report_timestamp_seconds{command="watch"}', values: 0x200}
      - {series: 'ibconform_watch_open_outage_seconds{command="watch"}', values: 0+60x200}
      - {series: 'ibconform_watch_master_changes_total{command="watch"}', values: 0x195 1x5}
      - {series: 'ibconform_watch_standbys{command="watch"}', values: 1x5 0x195}
      - {series: 'ibconform_watch_lost{command="watch",kind="services"}', values: 2x200}
      - {series: 'ibconform_watch_lost{command="watch",kind="pkeys"}', values: 2x200}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 200m
        exp_samples:
          - {labels: '{alertname="IbconformCheckFails"}', value: 1}
          - {labels: '{alertname="IbconformCouldNotTest"}', value: 1}
          - {labels: '{alertname="IbconformReportIsOld"}', value: 2}
          - {labels: '{alertname="InfinibandSaSilent"}', value: 1}
          - {labels: '{alertname="InfinibandMasterChanged"}', value: 1}
          - {labels: '{alertname="InfinibandNoStandby"}', value: 1}
          - {labels: '{alertname="InfinibandPKeysChanged"}', value: 1}
          - {labels: '{alertname="InfinibandRegistrationsLost"}', value: 1}
    alert_rule_test:
      - alertname: IbconformCheckFails
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, command: run, check: route.hosts, instance: n1}
            exp_annotations:
              summary: route.hosts fails on n1
              description: Run `ibconform explain route.hosts`, and open the run's HTML report.
