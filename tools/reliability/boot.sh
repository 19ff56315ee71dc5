#!/usr/bin/env bash
# Boots a real systemd in a throw-away container, installs the unit there, and sees it serve, reload, restart
# after a hang, keep a pause, share its log with its group, and stay locked without Landlock.
# Needs root and systemd-nspawn.
# The container borrows this machine's /usr, read-only.
# Usage: tools/reliability/boot.sh PYTHON     (a Python in which edge-emotion is installed)
set -euo pipefail
python=${1:?give the Python in which edge-emotion is installed}
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
mkdir -p "$root"/{usr,etc/systemd/system,var,root}
for link in bin sbin lib lib64; do [ -L "/$link" ] && cp -P "/$link" "$root/"; done
cp -L /etc/{os-release,ld.so.cache} "$root/etc/"
systemd-sysusers --root "$root" 2>/dev/null
systemd-machine-id-setup --root "$root" 2>/dev/null

cat >"$root/check" <<EOF
set -eu
trap 'journalctl -q -o cat -u edge-emotion; systemctl --force poweroff' EXIT
command="$python -m edge_emotion"
main() { systemctl show -P MainPID edge-emotion; }
serves() { \$command watch --duration 3 | grep -c '"label": "' | sed 's/\$/ labelled events/' | grep -v '^0'; }

\$command service install
sleep 3
\$command service status --format pretty
printf 'demo = true\nloop = true\nstrict = true\nkeep_pause = true\nlog_dir = "/var/log/edge-emotion"\n' >/etc/edge-emotion/settings.toml
systemctl restart edge-emotion
serves
systemctl reload edge-emotion
ls -l /run/edge-emotion /var/log/edge-emotion

hung=\$(main)
kill -STOP "\$hung"
timeout 60 sh -c "until [ \\\$(systemctl show -P NRestarts edge-emotion) = 1 ] && systemctl -q is-active edge-emotion; do sleep 1; done"
echo "restarted after a hang: \$hung, then \$(main)"
serves

is_paused() { \$command service status | grep -q '"state": "paused"'; }
\$command service pause >/dev/null
kill -KILL "\$(main)"
timeout 60 sh -c "until [ \\\$(systemctl show -P NRestarts edge-emotion) = 2 ] && systemctl -q is-active edge-emotion; do sleep 1; done"
is_paused
systemctl restart edge-emotion
is_paused
echo "still paused after a kill and after a restart"
\$command service resume >/dev/null
rm /run/edge-emotion/events.sock
serves
setpriv --reuid 65534 --regid edge-emotion --clear-groups \$command report /var/log/edge-emotion --format pretty

mkdir /etc/systemd/system/edge-emotion.service.d
printf '[Service]\nSystemCallFilter=~landlock_create_ruleset\n' >/etc/systemd/system/edge-emotion.service.d/no-landlock.conf
systemctl daemon-reload
systemctl restart edge-emotion
\$command service status | grep -q "own folders"
for place in tmp var/tmp dev/shm etc; do touch "/proc/\$(main)/root/\$place/frame" 2>&1 | grep -q Read-only; done
serves
echo "strict holds without Landlock"

\$command service uninstall
test ! -e /run/edge-emotion
touch /passed
EOF
cat >"$root/etc/systemd/system/check.service" <<EOF
[Service]
ExecStart=/bin/sh /check
StandardOutput=append:/report
StandardError=inherit
EOF

where='import sys, edge_emotion; print(sys.prefix, sys.base_prefix, edge_emotion.__path__[0] + "/..", sep="\n")'
mapfile -t binds < <(cd / && "$python" -c "$where" | xargs -d '\n' realpath | grep -v '^/usr' | sed 's/^/--bind-ro=/')
timeout 180 systemd-nspawn --quiet --boot --register=no --keep-unit --private-network --console=passive \
  --directory "$root" --bind-ro=/usr --system-call-filter='landlock_create_ruleset landlock_add_rule landlock_restrict_self' \
  "${binds[@]}" systemd.unit=check.service || true
cat "$root/report"
test -e "$root/passed" && echo passed
