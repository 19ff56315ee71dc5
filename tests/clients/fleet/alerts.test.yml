# For `promtool test rules`. Device a is well throughout, and each of the others has one trouble.
rule_files: [../../../monitoring/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="edge-emotion", instance="a"}', values: 1x10 0 1x30}
      - {series: 'edge_emotion_device_info{job="edge-emotion", instance="a", name="a", site="Ulm", release="1"}', values: 1x10 stale}
      - {series: 'edge_emotion_device_info{job="edge-emotion", instance="a", name="renamed", site="Ulm", release="2"}', values: _x11 1x30}
      - {series: 'edge_emotion_daemon_up{job="edge-emotion", instance="a"}', values: 1x18 0 1x20}
      - {series: 'edge_emotion_daemon_start_time_seconds{job="edge-emotion", instance="a"}', values: 0x19 1200x20}
      - {series: 'edge_emotion_source_ok{job="edge-emotion", instance="a", source="camera"}', values: 1x16 0 0 1x20}
      - {series: 'edge_emotion_source_ok{job="edge-emotion", instance="a", source="scheduler"}', values: 0x40}
      - {series: 'edge_emotion_paused{job="edge-emotion", instance="a"}', values: 1x40}
      - {series: 'edge_emotion_clock_time_seconds{job="edge-emotion", instance="a"}', values: 2+60x40}

      - {series: 'up{job="edge-emotion", instance="b"}', values: 1 1 0x40}
      - {series: 'edge_emotion_device_info{job="edge-emotion", instance="b", name="unplugged", site="Ulm"}', values: 1 1 stale}
      - {series: 'up{job="edge-emotion", instance="never-seen"}', values: 0x40}
      - {series: 'up{job="edge-emotion", instance="removed"}', values: 0 0 stale}
      - {series: 'up{job="another", instance="printer"}', values: 0x40}

      - {series: 'edge_emotion_device_info{job="edge-emotion", instance="c", name="crashed", site="Bonn"}', values: 1x40}
      - {series: 'edge_emotion_daemon_up{job="edge-emotion", instance="c"}', values: 1x10 0x30}
      - {series: 'edge_emotion_daemon_start_time_seconds{job="edge-emotion", instance="c"}', values: 0 0 100 200 300 300x6 stale}

      - {series: 'edge_emotion_device_info{job="edge-emotion", instance="d", name="covered", site="Bonn"}', values: 1x40}
      - {series: 'edge_emotion_source_ok{job="edge-emotion", instance="d", source="camera"}', values: 1x10 0x30}
      - {series: 'edge_emotion_clock_time_seconds{job="edge-emotion", instance="d"}', values: 3600+60x40}
    alert_rule_test:
      - eval_time: 20m
        alertname: EdgeEmotionUnreachable
        exp_alerts:
          - exp_labels: {job: edge-emotion, instance: b, name: unplugged, site: Ulm, severity: critical}
            exp_annotations: {summary: unplugged does not answer. Check its power and its network.}
          - exp_labels: {job: edge-emotion, instance: never-seen, severity: critical}
            exp_annotations: {summary: never-seen does not answer. Check its power and its network.}
      - eval_time: 20m
        alertname: EdgeEmotionDaemonDown
        exp_alerts:
          - exp_labels: {job: edge-emotion, instance: c, name: crashed, site: Bonn, severity: critical}
            exp_annotations: {summary: The daemon of crashed does not run. See `journalctl -u edge-emotion`.}
      - eval_time: 18m
        alertname: EdgeEmotionSourceFault
        exp_alerts:
          - exp_labels: {job: edge-emotion, instance: d, name: covered, site: Bonn, source: camera, severity: warning}
            exp_annotations: {summary: Something is wrong with the camera of covered. See `edge-emotion service status`.}
      - eval_time: 25m
        alertname: EdgeEmotionRestarting
        exp_alerts:
          - exp_labels: {job: edge-emotion, instance: c, name: crashed, site: Bonn, severity: warning}
            exp_annotations: {summary: The daemon of crashed has restarted 3 times in 30 minutes.}
      - eval_time: 20m
        alertname: EdgeEmotionClockWrong
        exp_alerts:
          - exp_labels: {job: edge-emotion, instance: d, name: covered, site: Bonn, severity: warning}
            exp_annotations: {summary: The clock of covered is wrong by 1h 0m 0s.}
      - {eval_time: 40m, alertname: EdgeEmotionLeftPaused, exp_alerts: []}

  - interval: 1m
    input_series:
      - {series: 'edge_emotion_device_info{job="edge-emotion", instance="a", name="door", site="Ulm"}', values: 1x730}
      - {series: 'edge_emotion_paused{job="edge-emotion", instance="a"}', values: 1x730}
    alert_rule_test:
      - eval_time: 725m
        alertname: EdgeEmotionLeftPaused
        exp_alerts:
          - exp_labels: {job: edge-emotion, instance: a, name: door, site: Ulm, severity: warning}
            exp_annotations: {summary: door has been paused for 12 hours. A pause holds until `edge-emotion service resume`.}
