package etcd

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"raftarium/engine/internal/bug"
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
)

// healthCheck is one of the checks of /livez or /readyz. It reports now or later.
type healthCheck struct {
	name string
	run  func(s *server, call *member.Call, report func(error))
}

var serializableRead = healthCheck{"serializable_read", (*server).checkSerializableRead}

// probes are the checks at each path. etcd runs them in no fixed order.
var probes = map[string][]healthCheck{
	"livez": {serializableRead},
	"readyz": {
		{"data_corruption", (*server).checkCorruption},
		serializableRead,
		{"linearizable_read", (*server).checkLinearizableRead},
		{"non_learner", (*server).checkVoter},
	},
}

// findProbe returns the page of /health, /livez, /readyz or one of their checks. It is nil for any other path.
func (s *server) findProbe(path string, query url.Values) page {
	if path == "/health" {
		return func(call *member.Call, respond func(client.HTTPResponse)) {
			s.checkHealth(call, query, func(problem string) { respond(s.healthResponse(problem)) })
		}
	}
	name, only, isSingle := strings.Cut(path[1:], "/")
	checks := slices.DeleteFunc(slices.Clone(probes[name]), func(check healthCheck) bool {
		if isSingle {
			return check.name != only
		}
		return slices.Contains(query["exclude"], check.name)
	})
	if probes[name] == nil || isSingle && len(checks) == 0 || bug.Before(s.node.Version, "3.5.11") {
		return nil
	}
	return func(call *member.Call, respond func(client.HTTPResponse)) {
		run := &probeRun{server: s, call: call, respond: respond, path: path, isVerbose: query.Has("verbose")}
		run.check(checks)
	}
}

// checkHealth reports the reason why /health fails, or "".
func (s *server) checkHealth(call *member.Call, query url.Values, report func(problem string)) {
	for _, alarm := range s.alarms {
		if !slices.Contains(query["exclude"], alarm.Type.String()) || bug.Before(s.node.Version, "3.4.16") {
			s.log.warn("serving /health false due to an alarm", "alarm", alarm)
			report("ALARM " + alarm.Type.String())
			return
		}
	}
	check := s.checkLinearizableRead
	if query.Get("serializable") == "true" && !bug.Before(s.node.Version, "3.5.3") {
		check = s.checkSerializableRead
	} else if s.node.Raft.Leader() == nil {
		s.log.warn("serving /health false; no leader")
		report("RAFT NO LEADER")
		return
	}
	check(call, func(err error) {
		if err == nil {
			report("")
			return
		}
		s.log.warn("serving /health false; Range fails", "error", err)
		report("RANGE ERROR:" + err.Error())
	})
}

func (s *server) healthResponse(problem string) client.HTTPResponse {
	health := struct {
		Health string  `json:"health"`
		Reason *string `json:"reason,omitempty"`
	}{Health: fmt.Sprint(problem == "")}
	if seriesOf(s.node.Version) >= "3.5" {
		health.Reason = &problem
	}
	if problem == "" {
		s.meters.healthSuccesses++
		return client.Respond(client.StatusOK, "", jsonText(health))
	}
	s.meters.healthFailures++
	s.log.warn("/health error", "output", jsonText(health), "status-code", client.StatusServiceUnavailable)
	return client.RespondText(client.StatusServiceUnavailable, jsonText(health))
}

// probeRun is one request of /livez or /readyz.
type probeRun struct {
	server    *server
	call      *member.Call
	respond   func(client.HTTPResponse)
	path      string
	isVerbose bool
	// lines has one for each check that has reported.
	lines  string
	failed bool
}

// check runs the checks one after another, and then responds.
func (r *probeRun) check(checks []healthCheck) {
	if len(checks) == 0 {
		r.respond(r.response())
		return
	}
	checks[0].run(r.server, r.call, func(err error) {
		if err != nil {
			r.failed = true
			r.lines += fmt.Sprintf("[-]%s failed: %v\n", checks[0].name, err)
		} else {
			r.lines += fmt.Sprintf("[+]%s ok\n", checks[0].name)
		}
		r.check(checks[1:])
	})
}

func (r *probeRun) response() client.HTTPResponse {
	switch {
	case r.failed:
		r.server.log.write("error", "", "Health check error", []any{
			"path", r.path, "reason", r.lines, "status-code", client.StatusServiceUnavailable,
		})
		return client.RespondText(client.StatusServiceUnavailable, r.lines)
	case r.isVerbose:
		return client.RespondText(client.StatusOK, r.lines+"ok")
	default:
		return client.RespondText(client.StatusOK, "ok")
	}
}

func (s *server) checkCorruption(_ *member.Call, report func(error)) {
	if s.alarmed(client.Corrupt) {
		report(errors.New("alarm activated: CORRUPT"))
	} else {
		report(nil)
	}
}

func (s *server) checkVoter(_ *member.Call, report func(error)) {
	if s.isLearner() {
		report(errors.New("not supported for learner"))
	} else {
		report(nil)
	}
}

// checkSerializableRead can only be slow, while the store is being defragmented.
func (s *server) checkSerializableRead(call *member.Call, report func(error)) {
	s.whenUnlocked(call, func() { report(nil) })
}

func (s *server) checkLinearizableRead(call *member.Call, report func(error)) {
	isOver := false
	timer := s.node.After(s.timeout(), func() {
		isOver = true
		report(errTimeout)
	})
	call.WhenDone(timer.Cancel)
	s.read(call, false, func() {
		if !isOver {
			isOver = true
			timer.Cancel()
			s.checkSerializableRead(call, report)
		}
	})
}
