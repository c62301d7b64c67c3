# What runbooks do with member lists, tables and metrics.
printf '8e9e, started, m1, http://a:2380\nab12, unstarted, , http://b:2380\n' >f; awk -F', ' '$2 == "started" {print $1}' f; awk -F, '/m1/ {print $1; exit}' f; awk -F'[,:/ ]+' '{print $(NF-1), $NF}' f; awk '$2 ~ /^un/ && NR > 1' f
printf '| a:1 | true |\n| b:2 | false |\n' | awk -F'|' '{gsub(/ /, "", $2); gsub(/^[ \t]+|[ \t]+$/, "", $3)} $3 == "true" {print $2}'
printf '# HELP\nsize 2.097152e+06\nquota 2147483648\n' | awk '!/^#/ {m[$1] = $2} END {printf "%.2f%% %d MiB\n", 100 * m["size"] / m["quota"], m["size"] / 1024 / 1024}'
printf '/registry/pods/a\n\n/registry/pods/b\n/registry/events/c\n' >f; awk -F/ 'NF {n[$3]++} END {for (k in n) print n[k], k}' f | sort; awk -F/ '!seen[$3]++' f; awk 'END {print NR}' f
seq 6 | awk '{s += $1} END {print s, s / NR, s / 9}'; seq 6 | awk 'NR % 2 {k = $0; next} {print k "=" $0}'; seq 6 | awk 'NR == 2, NR == 4'; seq 3 | awk '{printf "%s%s", sep, $0; sep = ","} END {print ""}'
echo 'a b c' | awk -v OFS=- -v 'x=1\t2' '{$1 = $1; print; $5 = x; print; NF = 2; print $0, NF}'; echo a,b,c | awk -v RS=, '{print NR ":" $0}'; printf 'a\tb c\n' | awk -F'\t' '{print $2}'; echo a.b | awk -F. '{print $2}'
# The language.
awk 'BEGIN {print length("abc"), substr("hello", 2, 3), substr("hello", 4), index("abc", "c"), toupper("a"), int(3.9), 2 ^ 3 ^ 2, -2 ^ 2, 7 % 3, 1 - 1 - 1, 1 " " 2 + 3, !0, (1 > 2 ? "a" : "b")}'
awk 'BEGIN {n = split("a:b:c", p, ":"); for (i = n; i > 0; i--) printf "%s", p[i]; print ""; delete p[1]; print (1 in p), (2 in p); s = "aXbX"; print sub(/X/, "[&]", s), s, gsub("X", "\\&", s), s; print match("foobar", /o+/), RSTART, RLENGTH}'
awk 'BEGIN {while (i < 5) {if (++i == 2) continue; else if (i == 4) break; print i}; do print "once"; while (0); a[1, 2] = 3; if ((1, 2) in a) print "in"; x = y++ + 1; x *= 4; print x, y, z + 0, z == "", z == 0}'
echo '10 9 abc 1e1' | awk '{print ($1 > $2), ($1 > "9"), ($3 > 5), ($1 == $4), $3 + 1, length, $1 / 4, $9 == ""}'; X=1 awk 'BEGIN {print ENVIRON["X"]; printf("%5s|%-3d|%c%c|%x\n", "a", 2.7, 65, "bc", 255)}'
seq 2 >a; seq 2 3 >b; awk 'NR == FNR {s[$1]; next} $1 in s {print FILENAME, FNR, $1}' a b; awk '{print v, $0}' v=1 a v=2 b; echo '{print $1 > "out"}' >p; awk -f p a; cat out
awk 'BEGIN {
    # A comment.
    if (1 &&
        2)
      print "a",
        "b"
    else
      print "c"
    print "e" > "/dev/stderr"
    exit 3
  }
  END {print "end"}'
awk '{print $1' </dev/null
awk 1 none
