# Prometheus rules for devices that run `edge-emotion bridge prometheus`, scraped under the job name edge-emotion.
groups:
  - name: edge-emotion
    rules:
      # 1 for each target, with its name and site. It remembers them while the device does not answer.
      - record: edge_emotion:device
        expr: |
          group by (job, instance, name, site) (edge_emotion_device_info)
          or on (job, instance) (edge_emotion:device and on (job, instance) up)
          or on (job, instance) group by (job, instance) (up{job="edge-emotion"})

      - alert: EdgeEmotionUnreachable
        expr: (up == 0) * on (job, instance) group_left (name, site) edge_emotion:device
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ or $labels.name $labels.instance }} does not answer. Check its power and its network."

      - alert: EdgeEmotionDaemonDown
        expr: (edge_emotion_daemon_up == 0) * on (job, instance) group_left (name, site) edge_emotion:device
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The daemon of {{ or $labels.name $labels.instance }} does not run. See `journalctl -u edge-emotion`."

      # A camera that is missing, covered or moved, a dead microphone, a full disk, or settings that were rejected.
      - alert: EdgeEmotionSourceFault
        expr: |
          (edge_emotion_source_ok{source=~"camera|microphone|log|settings"} == 0)
          * on (job, instance) group_left (name, site) edge_emotion:device
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Something is wrong with the {{ $labels.source }} of {{ $labels.name }}. See `edge-emotion service status`."

      - alert: EdgeEmotionRestarting
        expr: |
          (changes(edge_emotion_daemon_start_time_seconds[30m]) >= 3)
          * on (job, instance) group_left (name, site) edge_emotion:device
        labels: {severity: warning}
        annotations:
          summary: "The daemon of {{ $labels.name }} has restarted {{ $value }} times in 30 minutes."

      - alert: EdgeEmotionLeftPaused
        expr: (edge_emotion_paused == 1) * on (job, instance) group_left (name, site) edge_emotion:device
        for: 12h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has been paused for 12 hours. A pause holds until `edge-emotion service resume`."

      # A wrong clock puts visits in the wrong hour.
      - alert: EdgeEmotionClockWrong
        expr: |
          (abs(edge_emotion_clock_time_seconds - timestamp(edge_emotion_clock_time_seconds)) > 60)
          * on (job, instance) group_left (name, site) edge_emotion:device
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The clock of {{ $labels.name }} is wrong by {{ $value | humanizeDuration }}."
