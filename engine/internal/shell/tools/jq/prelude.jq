# These definitions come before every program. They keep the order of objects' keys, count the work of
# gojq's functions that cost more than their input, and add what jq has and gojq lacks.
# A name that starts with two underscores is defined here or in meter.go, and a program cannot call it.

# rewrite.go puts these in place of the operators, of .[] and of the left side of an assignment.
def __each: __iterable | if type == "object" then .[__keys[]] else .[] end;
def __plus(f; g): g as $r | f as $l | $l + $r | __like($l; $r);
def __minus(f; g):
  g as $r | f as $l | if $l | type == "array" then __spend(($l | length) * ($r | __size)) end | $l - $r;
def __times(f; g):
  def repeated($text; $n): if ($text | type) == "string" and ($n | type) == "number"
    then __reserve(($text | utf8bytelength) * $n) end;
  g as $r | f as $l | repeated($l; $r) | repeated($r; $l) | $l * $r | __like($l; $r);
def __pieces: if type == "string" then __reserve(32 * utf8bytelength) end;
def __divide(f; g): g as $r | f | if $r == "" then __pieces end | . / $r;
def __target(f): getpath(path(f) as $path | __reach($path) | $path);
def __keeping(f): . as $before | f | __like($before);

# What follows hides a function of gojq, so each is first given another name.
def __add: add;
def __setpath($path; $value): setpath($path; $value);
def __delpaths($paths): delpaths($paths);
def __getpath($path): getpath($path);
def __join($separator): join($separator);
def __split($separator): split($separator);
def __explode: explode;
def __transpose: transpose;
def __tonumber: tonumber;
def __contains($part): contains($part);
def __indices($part): indices($part);
def __ltrimstr($part): ltrimstr($part);
def __rtrimstr($part): rtrimstr($part);
def __strftime($format): strftime($format);
def __match($re; $flags): match($re; $flags);
def __test($re; $flags): test($re; $flags);
def __scan($re; $flags): scan($re; $flags);
def __splits($re; $flags): splits($re; $flags);
def __sub($re; f; $flags): sub($re; f; $flags);

def tojson: __tojson;
def fromjson: __fromjson;
def __tostring: if type != "string" then tojson end;
def tostring: __tostring;
def keys_unsorted: if type == "object" then __keys else keys end;
def map(f): [__each | f];
def map_values(f): __keeping(__each |= f);
def __recurse: recurse(__each?);
def recurse: __recurse;
def paths: path(recurse) | select(. != []);
def paths(f): path(recurse | select(f)) | select(. != []);
def leaf_paths: paths(scalars);
def add: [__each] | . as $parts | __add | __likeAll($parts);
def add(f): [f] | add;
def getpath($path): __getpath($path | __path);
def setpath($path; $value): __reach($path) | __keeping(__setpath($path; $value));
def delpaths($paths): __keeping(__delpaths([$paths[] | __path]));
def del(f): delpaths([path(f)]);
def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)) | __made);
def to_entries: [keys_unsorted[] as $key | {$key, value: .[$key]}];
def from_entries:
  map({(.key // .k // .name // .Name // .K // .Key | tostring): (if has("value") then .value else .v // .Value end)})
  | add // {};
def with_entries(f): to_entries | map(f) | from_entries;
def walk(f): def visit: if type == "object" then map_values(visit) elif type == "array" then map(visit) end | f; visit;
def INDEX(rows; key): [rows | {(key | tostring): .}] | add // {};
def INDEX(key): INDEX(__each; key);

def join($separator): [__each] | __reserve(length * ($separator | __size)) | __join($separator);
def split($separator): if $separator == "" then __pieces end | __split($separator);
def explode: __pieces | __explode;
def transpose: __reserve(16 * length * (map(length) | max // 0)) | __transpose;
def tonumber: if type == "string" then __spend(length * length / 16) end | __tonumber;
def __searching($part): if type != "string" then __spend(__size * ($part | __size) / 16) end;
def contains($part): __searching($part) | __contains($part);
def inside($whole): . as $part | $whole | contains($part);
def indices($part): __spend(__size * ($part | __size) / 16) | __indices($part);
def index($part): indices($part) | .[0];
def rindex($part): indices($part) | .[-1];
def ltrimstr($part): if type == "string" and ($part | type) == "string" then __ltrimstr($part) end;
def rtrimstr($part): if type == "string" and ($part | type) == "string" then __rtrimstr($part) end;

def match($re; $flags):
  __search($re; $flags) | __match($re; $flags)
  | .captures[] |= __order("offset"; "length"; "string"; "name") | __order("offset"; "length"; "string"; "captures");
def match($re): if $re | type == "array" then match($re[0]; $re[1]) else match($re; null) end;
def test($re; $flags): __search($re; $flags) | __test($re; $flags);
def test($re): if $re | type == "array" then test($re[0]; $re[1]) else test($re; null) end;
def capture($re; $flags): match($re; $flags) | [.captures[] | select(.name) | {(.name): .string}] | add // {};
def capture($re): if $re | type == "array" then capture($re[0]; $re[1]) else capture($re; null) end;
def scan($re; $flags): __search($re; $flags + "g") | __scan($re; $flags);
def scan($re): scan($re; null);
def splits($re; $flags): __search($re; $flags + "g") | __splits($re; $flags);
def splits($re): splits($re; null);
def split($re; $flags): [splits($re; $flags)];
def sub($re; f; $flags): __search($re; $flags) | __sub($re; f; $flags);
def sub($re; f): sub($re; f; null);
def gsub($re; f; $flags): sub($re; f; $flags + "g");
def gsub($re; f): sub($re; f; "g");

# The clock is the simulated one, and its zone is UTC.
def now: __now;
def localtime: gmtime;
def strftime($format): __reserve(1024 * ($format | __size)) | __strftime($format);
def strflocaltime($format): strftime($format);
def debug: __stderr(["DEBUG:", .] | tojson + "\n");
def debug(f): (f | debug | empty), .;
def stderr: __stderr(tostring);
.
