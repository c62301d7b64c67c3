package local

import (
	"crypto/md5" //nolint:gosec // Consul names its files so.
	"encoding/json"
	"fmt"
	"path"
	"time"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/consuldb"
)

// An agent keeps what it was given over HTTP in these parts of its data folder. The files have Consul's names, and
// those of Consul's fields that the model needs.
const (
	servicesFolder = "services"
	checksFolder   = "checks"
	updatesFolder  = "checks/state"
)

type savedService struct{ Service consuldb.Service }

type savedCheck struct {
	Check   struct{ CheckID, Name, Notes, ServiceID string }
	ChkType struct {
		TTL, DeregisterCriticalServiceAfter time.Duration
		OutputMaxSize                       int
	}
}

func savedCheckOf(d client.CheckDefinition) (saved savedCheck) {
	saved.Check.CheckID, saved.Check.Name, saved.Check.Notes, saved.Check.ServiceID = d.ID, d.Name, d.Notes, d.ServiceID
	saved.ChkType.TTL, saved.ChkType.OutputMaxSize = d.TTL, d.OutputMaxSize
	saved.ChkType.DeregisterCriticalServiceAfter = d.DeregisterCriticalServiceAfter
	return saved
}

// definition is critical, since nothing vouches for a check after a restart unless its last update still holds.
func (saved savedCheck) definition() client.CheckDefinition {
	check, kind := saved.Check, saved.ChkType
	return client.CheckDefinition{
		ID: check.CheckID, Name: check.Name, Notes: check.Notes, ServiceID: check.ServiceID, Status: consuldb.Critical,
		TTL: kind.TTL, DeregisterCriticalServiceAfter: kind.DeregisterCriticalServiceAfter,
		OutputMaxSize: kind.OutputMaxSize,
	}
}

// update is the last word on a TTL check. It outlasts a restart, for as long as the TTL would have run.
type update struct {
	Status, Output string
	Expires        time.Duration
}

func (s *State) pathOf(folder, id string) string {
	sum := md5.Sum([]byte(id)) //nolint:gosec // It is only a name.
	return path.Join(s.agent.DataDir, folder, fmt.Sprintf("%x", sum))
}

func (s *State) save(folder, id string, content any) {
	if s.agent.DataDir == "" {
		return
	}
	text, _ := json.Marshal(content) // It is plain data.
	if err := s.agent.Files.WriteAll(s.pathOf(folder, id), string(text)); err != nil {
		s.agent.Logf("ERROR", "failed writing to the data folder: id=%s error=%q", id, err)
	}
}

func (s *State) forget(folder, id string) {
	if s.agent.DataDir != "" {
		_ = s.agent.Files.Remove(s.pathOf(folder, id), false) // There may be no such file.
	}
}

// load reports whether a file held such content.
func (s *State) load(file string, content any) bool {
	text, err := s.agent.Files.Read(file)
	if err != nil {
		return false
	}
	if err := json.Unmarshal([]byte(text), content); err != nil {
		s.agent.Logf("ERROR", "Failed decoding file: file=%s error=%q", file, err)
		return false
	}
	return true
}

func (s *State) lastUpdate(id string) (last update, isValid bool) {
	isValid = s.agent.DataDir != "" && s.load(s.pathOf(updatesFolder, id), &last) && last.Expires > s.agent.Now()
	return last, isValid
}

func (s *State) filesIn(folder string) (paths []string) {
	if s.agent.DataDir == "" {
		return nil
	}
	for _, name := range s.agent.Files.List(path.Join(s.agent.DataDir, folder)) {
		paths = append(paths, path.Join(s.agent.DataDir, folder, name))
	}
	return paths
}

// restore takes what the data folder holds, and drops from it whatever the configuration now has or rules out.
func (s *State) restore() {
	for _, file := range s.filesIn(servicesFolder) {
		var saved savedService
		if !s.load(file, &saved) {
			continue
		}
		row := saved.Service
		if s.service(row.ID) != nil || s.addService(client.ServiceDefinition{Service: row}, entry{}) != nil {
			s.forget(servicesFolder, row.ID)
		}
	}
	for _, file := range s.filesIn(checksFolder) {
		var saved savedCheck
		if !s.load(file, &saved) {
			continue
		}
		definition := saved.definition()
		if s.check(definition.ID) != nil || s.insertCheck(definition, entry{}) != nil {
			s.forget(checksFolder, definition.ID)
		}
	}
}
