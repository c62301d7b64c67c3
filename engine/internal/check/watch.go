package check

import (
	"fmt"
	"slices"

	"raftarium/engine/internal/record"
	"raftarium/engine/trace"
)

// watcher is what a watch has been told so far.
type watcher struct {
	last trace.Watcher
	keys keyRange
	next int64 // the first revision that it is still owed
	told int64 // the highest revision of a change that it was given
	// promised is the highest revision of a progress notice that it was given.
	promised int64
	// clearTo, if above next, is a revision before which none of the changes that have been shed was owed to it.
	clearTo int64
	// stranded, if set, is where it stood when the history began again. It asks for nothing before that.
	stranded int64
	resumed  bool // since then
	broken   bool // one finding says enough
}

// checkWatch holds that a watcher gets every change once and in order, or is told that it cannot. A progress
// notice comes after the changes that it vouches for, and neither it nor a change comes from before the start.
func (l *revisionLog) checkWatch(e trace.Watcher) {
	at := slices.IndexFunc(l.watchers, func(w *watcher) bool { return w.last.ID == e.ID })
	if e.Ended || e.Compacted != 0 {
		l.watchers = slices.DeleteFunc(l.watchers, func(w *watcher) bool { return w.last.ID == e.ID })
		return
	}
	if at < 0 {
		at, l.watchers = len(l.watchers), append(l.watchers, &watcher{next: e.From})
	}
	w := l.watchers[at]
	w.last, w.keys = e, newKeyRange(e.Key, e.End)
	if !w.resumed {
		w.resumed = true
		if w.stranded > 0 && l.shed > 0 {
			l.reportUnjudged(w)
		}
		l.checkStranded(w, l.between(0, w.stranded))
	}
	l.checkOrder(w)
	l.checkGaps(w)
	w.next, w.promised = max(w.next, e.Next), max(w.promised, e.Progress)
}

func (l *revisionLog) checkOrder(w *watcher) {
	if notice := w.last.Progress; notice > 0 && notice+1 < w.next {
		l.reportWatch(w, "was set back by a progress notice for revision %d when it had asked for %d onwards", notice, w.next)
	}
	for _, revision := range w.last.Told {
		switch {
		case revision == w.told:
			l.reportWatch(w, "was given revision %d twice", revision)
		case revision < w.told:
			l.reportWatch(w, "went back to revision %d after revision %d", revision, w.told)
		case revision <= w.promised:
			l.reportWatch(w, "was given revision %d after a progress notice for revision %d", revision, w.promised)
		case revision < w.next:
			l.reportWatch(w, "was given revision %d when it had asked for %d onwards", revision, w.next)
		}
		w.told = max(w.told, revision)
	}
}

// checkGaps looks for each change that the watch has moved past among those that it was given.
func (l *revisionLog) checkGaps(w *watcher) {
	given, passed := w.last.Changes, w.last.Next
	if w.last.Unread == 0 {
		// Nothing more will come for the revisions that are behind the member's cursor.
		passed = max(passed, w.last.Cursor)
	}
	if max(w.next, w.clearTo) < min(passed, l.shed) {
		l.reportUnjudged(w)
	}
	for _, owed := range l.between(w.next, passed) {
		if !w.keys.covers(owed.key) {
			continue
		}
		at := slices.IndexFunc(given, func(key trace.Key) bool { return changeOf(key) == owed })
		switch {
		case at >= 0:
			given = given[at+1:]
			continue
		case owed.revision <= w.last.Progress:
			l.reportWatch(w, "was given a progress notice for revision %d ahead of %s", w.last.Progress, owed)
		default:
			l.reportWatch(w, "passed over %s, and was not told", owed)
		}
		return
	}
}

// checkStranded finds the changes of a new history that lie behind a watcher from the old one.
func (l *revisionLog) checkStranded(w *watcher, changes []change) {
	for _, missed := range changes {
		if w.resumed && missed.revision < w.stranded && w.keys.covers(missed.key) {
			l.reportWatch(
				w,
				"is deaf to %s: the store went back in time, and it resumed at revision %d",
				missed,
				w.stranded,
			)
		}
	}
}

func (l *revisionLog) reportUnjudged(w *watcher) {
	l.reportUnknown("watch", w.last.Client+"'s watch of "+w.last.Span+" fell behind the changes that the check remembers")
}

func (l *revisionLog) reportWatch(w *watcher, format string, args ...any) {
	if w.broken {
		return
	}
	w.broken = true
	whose := fmt.Sprintf("%s's watch of %s on %s ", w.last.Client, w.last.Span, w.last.Member)
	l.report("watch", whose+fmt.Sprintf(format, args...), w.last.Member)
}

func (c change) String() string {
	verb := "put"
	if c.deleted {
		verb = "delete"
	}
	return fmt.Sprintf("the %s of %s at revision %d", verb, record.Brief(c.key), c.revision)
}
