package tools

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"raftarium/engine/internal/shell"
	"raftarium/engine/internal/sim"
)

const maxDateFormatBytes = 1000

var (
	// The library has no %N.
	nanosecondsDirective = regexp.MustCompile(`%%|%[1-9]?N`)
	relativeDate         = regexp.MustCompile(`^(?:now )?([-+]?) ?(\d{1,5}) ?` +
		`(sec|second|min|minute|hour|day|week|month|year)s?( ago)?$`)
)

// date prints the simulated date. The zone is always UTC.
func date(p *shell.Process) int {
	flags := newFlags()
	flags.BoolP("utc", "u", true, "in UTC, as always")
	described := flags.StringP("date", "d", "now", "another time: @SECONDS, an ISO date, or such as '2 days ago'")
	email := flags.BoolP("rfc-email", "R", false, "as in an email")
	iso := flags.String("iso-8601", "", "as ISO 8601, to the date, hours, minutes or seconds; also as -I")
	flags.Lookup("iso-8601").NoOptDefVal = "date"
	rfc := flags.String("rfc-3339", "", "as RFC 3339, to the date, seconds or ns")
	var args []string
	for _, arg := range p.Args[1:] {
		if precision, found := strings.CutPrefix(arg, "-I"); found {
			arg = "--iso-8601=" + cmp.Or(precision, "date")
		}
		args = append(args, arg)
	}
	if !p.ParseFlags(flags, args) {
		return shell.StatusUsage
	}
	format, known := "%a %b %e %H:%M:%S %Z %Y", true
	switch {
	case flags.NArg() > 0:
		format, known = strings.CutPrefix(flags.Arg(0), "+")
		known = known && flags.NArg() == 1
	case *email:
		format = "%a, %d %b %Y %T %z"
	case *iso != "":
		format, known = map[string]string{
			"d": "%F", "h": "%FT%H%:z", "m": "%FT%R%:z", "s": "%FT%T%:z", "n": "%FT%T,%N%:z",
		}[(*iso)[:1]]
	case *rfc != "":
		format, known = map[string]string{"d": "%F", "s": "%F %T%:z", "n": "%F %T.%N%:z"}[(*rfc)[:1]]
	}
	if !known {
		return p.Refuse(1, "usage: date [-u] [-d DATE] [+FORMAT | -I[PRECISION] | -R]; the clock cannot be set")
	}
	if len(format) > maxDateFormatBytes {
		return p.Refuse(1, "the format is over the limit of %d bytes", maxDateFormatBytes)
	}
	moment, ok := parseDate(*described, p.Task.Date(sim.Epoch).UTC())
	if !ok {
		return p.Refuse(1, "the date '%s' is not understood; write it like @1700000000, "+
			"2026-01-31T12:00:00Z or '2 days ago'", *described)
	}
	format = nanosecondsDirective.ReplaceAllStringFunc(format, func(directive string) string {
		if directive == "%%" {
			return directive
		}
		digits, _ := strconv.Atoi(cmp.Or(strings.Trim(directive, "%N"), "9")) // It is a digit.
		return fmt.Sprintf("%09d", moment.Nanosecond())[:digits]
	})
	p.Printf("%s\n", timefmt.Format(moment, format))
	return 0
}

func parseDate(text string, now time.Time) (time.Time, bool) {
	named := map[string]string{"now": "0 days", "today": "0 days", "yesterday": "-1 day", "tomorrow": "1 day"}
	text = cmp.Or(named[text], text)
	if seconds, found := strings.CutPrefix(text, "@"); found {
		number, err := strconv.ParseInt(seconds, 10, 48)
		return time.Unix(number, 0).UTC(), err == nil
	}
	if parts := relativeDate.FindStringSubmatch(text); parts != nil {
		count, _ := strconv.Atoi(parts[1] + parts[2]) // They are digits.
		if parts[4] != "" {
			count = -count
		}
		in := map[string]int{parts[3][:3]: count}
		clock := time.Duration(in["hou"]*3600+in["min"]*60+in["sec"]) * time.Second
		return now.AddDate(in["yea"], in["mon"], 7*in["wee"]+in["day"]).Add(clock), true
	}
	// The last is how openssl prints the end of a certificate.
	layouts := []string{
		time.RFC3339, time.DateTime, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02 15:04:05Z07:00",
		"Mon Jan _2 15:04:05 UTC 2006", "Jan _2 15:04:05 2006 GMT",
	}
	for _, layout := range layouts {
		if moment, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return moment.UTC(), true
		}
	}
	return now, false
}
