# Output, and the order of keys.
echo '{"z":1,"a":{"y":[1,{"c":null,"b":"é\n\u0001"}],"x":{},"w":[]}}' >f; jq . f; jq -c . f; jq -S . f; jq --tab . f; jq --indent 1 -a . f; jq <f
echo '{"z":1,"m":{"y":2,"b":3},"a":4}' >f; jq -c 'del(.m.b), del(.z), .m.c = 5, .b += 1, .m.y |= . + 1, . + {c: 1, b: 2}, . * {m: {a: 1}}' f
echo '{"z":1,"m":{"y":2,"b":3},"a":4}' >f; jq -c '{z, id: .m.y, "k\(.a)": 1, (.a | tostring): 2}, [.[]], keys, keys_unsorted, to_entries, [paths], [..]' f
echo '{"z":1,"m":{"y":2,"b":3},"a":4}' >f; jq -c 'with_entries(.key += "x"), map_values(1), map(type), tojson, "\(.m)", (.m | @base64, @json, @text), (tojson | fromjson)' f
echo '{"z":1,"m":{"y":2,"b":3},"a":4}' >f; jq -c 'walk(if type == "number" then . + 1 else . end), pick(.z, .m.b, .a), setpath(["b"]; 1), delpaths([["z"]]), ([.m, {a: 1}] | add)' f
echo '[{"k":"b","v":2},{"k":"a","v":1}]' >f; jq -c 'sort_by(.k), group_by(.v), (.[].v *= 2), map(del(.v) | .a = 1), INDEX(.k), reduce .[] as {$k, $v} ({}; .[$k] = $v), max_by(.v)' f
jq -nc '{b: (1, 2), a: (3, 4)}, [(1, 2) + (10, 20)], ["\(1, 2)\(3, 4)"], ({a: 1, b: 2, a: 3})'
# Numbers.
echo '{"id":15985099378392235387,"f":1.50}' | jq -c '., .id, (.id | tostring), .id == 15985099378392235387'
jq -nc '[1 / 3, 10 / 4, 6 / 2, 7 % 3, 1e17 + 0, 1 / 100000, 1 / 1000, 1e1000 * 1, nan, -(1), (2.5 | floor), ("12" | tonumber), pow(2; 40)]'
# What runbooks do.
echo '{"kvs":[{"key":"YQ==","value":"MQ==","mod_revision":5}]}' >f; jq -r '.kvs[] | "\(.key | @base64d)=\(.value | @base64d)"' f; jq '.kvs | length' f
echo '[{"Endpoint":"a","Status":{"header":{"member_id":1},"leader":1}}]' | jq -r '.[] | select(.Status.leader == .Status.header.member_id) | [.Endpoint, 1] | @tsv, @csv, @sh, join(",")'
echo '{}' | jq '.kvs[]' 2>&1; echo $?; echo '{}' | jq -c '[.kvs[]?], .a.b, .a // "none", (try error("x") catch .), (.a[1:]?), [.[]?.x]'
jq -nc '"a-b-c" | split("-"), test("B"; "i"), sub("-"; "+"), gsub("(?<x>[ab])"; "<\(.x)>"), capture("(?<z>.)-(?<a>.)"), match("(b)"), [scan("[a-c]")], ltrimstr("a"), .[2:], index("-"), . * 2, . / "-", ascii_upcase, @uri'
jq -nc '[3, 1, 2] | sort, unique, min, add, reverse, first, last, .[1:], . - [1], contains([1]), any(. > 2), [limit(2; .[])], (to_entries | length), ([., .] | transpose, flatten), has(1)'
jq -nc 'def _f(g; $x): g + $x; _f(1; 2), ([range(3)] | .[1] as $x | if $x > 1 then 1 elif $x > 0 then 2 else 3 end), [foreach (1, 2) as $i (0; . + $i)], (label $out | 1, break $out), (0 | todate, strftime("%Y"))'
# Options and statuses.
jq -nc --arg a 1 --argjson b '{"z":1,"a":2}' '$a, $b, $ARGS.named'; jq -nc '$ARGS' --args x y; X=1 jq -nr 'env.X, $ENV.X'
printf '1 2\n3' | jq -sc .; printf 'a\nb\n' | jq -R .; printf 'a\nb\n' | jq -Rs .; echo '"a" "b" 1' | jq -j .; seq 3 | jq -nc '[inputs]'; seq 4 | jq -c '[., input]'
echo 1 >a; echo 2 >b; echo '. + 1' >p; jq -f p a b; jq -nc --slurpfile x a --rawfile y b '$x, $y'; jq . none; echo $?
for p in true false null empty '1, null'; do jq -ne "$p"; echo $?; done; jq . </dev/null; echo $?
echo '1 "a" 2' | jq '. + 1'
echo '{"a":1} oops' | jq -c .
echo '{"a":' | jq .
jq -n '.['
jq -n nothing
jq -n --argjson a x .
jq -n 'error("no")' 2>&1; jq -n 'error({b: 1, a: 2})' 2>&1; jq -n '"bye\n" | halt_error(3)' 2>&1; echo $?; jq -n '1 | debug | halt' 2>&1
echo '{"b":{"z":1,"y":2},"a":[{"d":1,"c":2}]}' | jq -c '.b as $b | .a[0] += $b | .n.q.p = 1 | (.. | numbers) |= . + 1 | .a += [{y: 1, x: 2}] | .a[1:] |= map(.w = 0) | .k //= 5'
echo '{"z":1,"a":2}' | jq -c '[path(.[])], any(.[]; . > 1), add, ([to_entries[] | select(.value > 1)] | from_entries), (. as {z: $z} | $z), getpath(["z"]), "\(.)", ([.] | tostring), first(.[]), ."z", .["a"]?, (try .z.y catch "no")'
