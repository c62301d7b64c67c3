# A job runs its trap on a signal once the command under way has ended. Only `wait` is cut short.
$ sh -c 'trap "echo caught at \$SECONDS" TERM; sleep 5; echo goes on' & sleep 1; kill $!; wait $!
caught at 5
goes on
$ (trap 'echo bye; exit 7' HUP TERM; sleep 600 & wait; echo never) & sleep 1; kill -HUP $!; wait $!
bye
[7]
$ (trap '' TERM; sleep 2; echo ignored; trap - TERM; sleep 600) & sleep 1; kill $!; sleep 2; kill $!; wait $!
ignored
[143]
$ (trap 'echo never' TERM; sleep 600) & sleep 1; kill -9 $!; wait $!
[137]
