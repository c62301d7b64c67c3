package evidence

import (
	"strconv"
	"strings"
	"time"
)

const (
	millisecond int64 = 1000
	second            = 1000 * millisecond
	minute            = 60 * second
	hour              = 60 * minute
	day               = 24 * hour

	// A time with no year is put in noYear, a leap year before 1970, until another line gives one. So it is negative.
	noYear = 1904
	// assumedYear is for logs in which no line gives one.
	assumedYear = 2000
)

// stamp is a time as a line gives it. The zero stamp is no time.
type stamp struct {
	micros int64
	// precision is how much later the true time may be.
	precision int64
	zone      int
	zoned     bool
}

func (s stamp) known() bool { return s.precision > 0 }

// cutStamp reads "2026-12-29T18:46:22.5+08:00" from the start of text. The date may have slashes, the T may be a
// space, and the fraction and the zone are optional.
func cutStamp(text string) (s stamp, rest string, ok bool) {
	const date = len("2026-12-29T")
	if len(text) < date || text[4] != '-' && text[4] != '/' || text[7] != text[4] ||
		text[10] != 'T' && text[10] != ' ' {
		return stamp{}, text, false
	}
	year := digits(text[:4])
	if year < 1970 || year > 2200 {
		return stamp{}, text, false
	}
	s, rest, ok = cutClock(text[date:], year, digits(text[5:7]), digits(text[8:10]))
	if !ok {
		return stamp{}, text, false
	}
	return s, s.cutZone(rest), true
}

// cutSyslogStamp reads "Dec 29 18:46:22" or "Jan  2 03:04:05.123456".
func cutSyslogStamp(text string) (s stamp, rest string, ok bool) {
	const date = len("Dec 29 ")
	if len(text) < date || text[3] != ' ' || text[6] != ' ' {
		return stamp{}, text, false
	}
	month := strings.Index("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ", text[:4])
	if month < 0 {
		return stamp{}, text, false
	}
	return cutClock(text[date:], noYear, month/4+1, digits(strings.TrimPrefix(text[4:6], " ")))
}

// cutUnixStamp reads seconds since 1970, with a fraction.
func cutUnixStamp(text string) (s stamp, rest string, ok bool) {
	const length = len("1798569982")
	if len(text) <= length || text[length] != '.' {
		return stamp{}, text, false
	}
	seconds, err := strconv.ParseUint(text[:length], 10, 33)
	if err != nil {
		return stamp{}, text, false
	}
	s = stamp{micros: int64(seconds) * second, precision: second, zoned: true}
	return s, s.cutFraction(text[length:]), true
}

func cutClock(text string, year, month, monthDay int) (s stamp, rest string, ok bool) {
	const length = len("18:46:22")
	if len(text) < length || text[2] != ':' || text[5] != ':' {
		return stamp{}, text, false
	}
	hours, minutes, seconds := digits(text[:2]), digits(text[3:5]), digits(text[6:8])
	if min(month-1, monthDay-1, hours, minutes, seconds) < 0 || month > 12 || monthDay > 31 || hours > 23 ||
		minutes > 59 {
		return stamp{}, text, false
	}
	s.micros = time.Date(year, time.Month(month), monthDay, hours, minutes, seconds, 0, time.UTC).UnixMicro()
	s.precision = second
	return s, s.cutFraction(text[length:]), true
}

func (s *stamp) cutFraction(text string) (rest string) {
	if len(text) < 2 || text[0] != '.' && text[0] != ',' || !isDigit(text[1]) {
		return text
	}
	rest = text[1:]
	for ; rest != "" && isDigit(rest[0]); rest = rest[1:] {
		if s.precision > 1 {
			s.precision /= 10
			s.micros += int64(rest[0]-'0') * s.precision
		}
	}
	return rest
}

func (s *stamp) cutZone(text string) (rest string) {
	rest, s.zoned = strings.CutPrefix(text, "Z")
	if s.zoned {
		return rest
	}
	if len(text) < len("+0800") || text[0] != '+' && text[0] != '-' {
		return text
	}
	rest = strings.TrimPrefix(text[3:], ":")
	if len(rest) < 2 {
		return text
	}
	hours, minutes := digits(text[1:3]), digits(rest[:2])
	if hours < 0 || hours > 23 || minutes < 0 {
		return text
	}
	s.zoned, s.zone = true, hours*3600+minutes*60
	if text[0] == '-' {
		s.zone = -s.zone
	}
	s.micros -= int64(s.zone) * second
	return rest[2:]
}

// digits is the value of a few decimal digits, or -1.
func digits(text string) int {
	value := 0
	for i := range len(text) {
		if !isDigit(text[i]) {
			return -1
		}
		value = 10*value + int(text[i]-'0')
	}
	return value
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// nearYear moves a time to the year that brings it nearest to another.
func nearYear(t, near int64) int64 {
	date := time.UnixMicro(t).UTC()
	years := time.UnixMicro(near).UTC().Year() - date.Year()
	moved := date.AddDate(years, 0, 0).UnixMicro()
	switch {
	case moved-near > 183*day:
		return date.AddDate(years-1, 0, 0).UnixMicro()
	case near-moved > 183*day:
		return date.AddDate(years+1, 0, 0).UnixMicro()
	}
	return moved
}

// asZone rounds the difference between two readings of one instant to a difference of zones, if it is close to one.
func asZone(difference int64) (rounded int64, ok bool) {
	const step = 15 * minute
	rounded = (abs(difference) + step/2) / step * step
	if difference < 0 {
		rounded = -rounded
	}
	return rounded, abs(rounded) <= 26*hour && abs(difference-rounded) < 5*second
}

func abs(n int64) int64 { return max(n, -n) }
