package inspection

import (
	"encoding/json"

	"raftarium/engine/evidence"
	"raftarium/engine/trace"
)

// OfLogs returns the document of a report, with no data. The page makes its own with this, as the command does.
func OfLogs(report *evidence.Report) *Document {
	document := &Document{
		Raftarium: Kind, Format: Format, Values: report.Values, Report: *report,
		Data: Data{Summary: []Sentence{}, Clusters: []Cluster{}, Problems: []Problem{}},
		Trace: trace.Chunk{
			Format: trace.Format, Edition: trace.Edition, Events: []json.RawMessage{trace.EncodeKeyframe(nil).At(0)},
		},
		End: report.End - report.Start,
	}
	for _, stamped := range report.Trace() {
		document.End = max(document.End, stamped.T)
		document.Trace.Events = append(document.Trace.Events, trace.Encode(stamped.Event).At(stamped.T))
	}
	return document
}
