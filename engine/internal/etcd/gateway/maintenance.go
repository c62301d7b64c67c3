package gateway

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
)

type statusResponse struct {
	headed
	Version          string    `json:"version,omitempty"`
	DBSize           int64     `json:"dbSize,omitempty,string"`
	Leader           uint64    `json:"leader,omitempty,string"`
	RaftIndex        uint64    `json:"raftIndex,omitempty,string"`
	RaftTerm         uint64    `json:"raftTerm,omitempty,string"`
	RaftAppliedIndex uint64    `json:"raftAppliedIndex,omitempty,string"`
	Errors           []string  `json:"errors,omitempty"`
	DBSizeInUse      int64     `json:"dbSizeInUse,omitempty,string"`
	IsLearner        bool      `json:"isLearner,omitempty"`
	StorageVersion   string    `json:"storageVersion,omitempty"`
	DBSizeQuota      int64     `json:"dbSizeQuota,omitempty,string"`
	DowngradeInfo    *struct{} `json:"downgradeInfo,omitempty"`
}

func (e *exchange) status(empty) (statusResponse, error) {
	s, err := call[client.Status](e, client.StatusRequest{})
	return statusResponse{
		headed: headedBy(s.Header), Version: s.Version, DBSize: s.DBSize, Leader: s.Leader,
		RaftIndex: s.RaftIndex, RaftTerm: s.RaftTerm, RaftAppliedIndex: s.RaftAppliedIndex, Errors: s.Errors,
		DBSizeInUse: s.DBSizeInUse, IsLearner: s.IsLearner, StorageVersion: s.StorageVersion,
		DBSizeQuota: s.DBSizeQuota, DowngradeInfo: s.DowngradeInfo,
	}, err
}

type alarmAction int32

const (
	getAlarms alarmAction = iota
	activateAlarm
	deactivateAlarm
)

func (alarmAction) names() (string, []string) {
	return "etcdserverpb.AlarmRequest_AlarmAction", []string{"GET", "ACTIVATE", "DEACTIVATE"}
}

// alarmType has the numbers of client.AlarmType, and 0 for none.
type alarmType int32

func (alarmType) names() (string, []string) {
	return "etcdserverpb.AlarmType", []string{"NONE", "NOSPACE", "CORRUPT"}
}

func (t alarmType) MarshalJSON() ([]byte, error) { return enumJSON(t, int32(t)) }

type alarmRequest struct {
	Action   alarmAction `json:"action"`
	MemberID uint64      `json:"memberID"`
	Type     alarmType   `json:"alarm"`
}

type alarmMember struct {
	MemberID uint64    `json:"memberID,omitempty,string"`
	Type     alarmType `json:"alarm,omitempty"`
}

type alarmResponse struct {
	Header ResponseHeader `json:"header,omitzero"`
	Alarms []alarmMember  `json:"alarms,omitempty"`
}

func (r alarmRequest) typed() (client.EtcdRequest, error) {
	alarm := client.Alarm{MemberID: r.MemberID, Type: client.AlarmType(r.Type)}
	switch {
	case r.Action == getAlarms:
		return client.AlarmListRequest{}, nil
	case r.Action == deactivateAlarm:
		return client.DisarmRequest{Alarm: alarm}, nil
	case r.Action == activateAlarm && alarm.Type >= 0 && alarm.Type <= client.Corrupt:
		return client.RaiseAlarmRequest{Alarm: alarm}, nil
	default:
		return nil, refusal.Errorf("action %d on alarm %d is not modelled", r.Action, r.Type)
	}
}

func (e *exchange) alarm(request alarmRequest) (response alarmResponse, err error) {
	typed, err := request.typed()
	if err != nil {
		return response, err
	}
	reply, err := call[client.Alarms](e, typed)
	if !e.before("3.5.0") {
		response.Header = ResponseHeader(reply.Header)
	}
	for _, alarm := range reply.Alarms {
		if kind := alarmType(alarm.Type); request.Type == 0 || request.Type == kind {
			response.Alarms = append(response.Alarms, alarmMember{alarm.MemberID, kind})
		}
	}
	return response, err
}

func (e *exchange) defragment(empty) (empty, error) {
	_, err := e.acknowledge(client.DefragmentRequest{})
	return empty{}, err
}

type moveLeaderRequest struct {
	To uint64 `json:"targetID"`
}

func (e *exchange) moveLeader(request moveLeaderRequest) (empty, error) {
	_, err := e.acknowledge(client.MoveLeaderRequest{To: request.To})
	return empty{}, err
}

type hashKVRequest struct {
	Revision int64 `json:"revision"`
}

type hashResponse struct {
	headed
	Hash            uint32 `json:"hash,omitempty"`
	CompactRevision int64  `json:"compact_revision,omitempty,string"`
	HashRevision    int64  `json:"hash_revision,omitempty,string"`
}

func (e *exchange) hashKV(request hashKVRequest) (hashResponse, error) {
	reply, err := call[client.HashKV](e, client.HashKVRequest{Revision: request.Revision})
	if e.before("3.6.0") {
		reply.HashRevision = 0
	}
	return hashResponse{headedBy(reply.Header), reply.Hash, reply.CompactRevision, reply.HashRevision}, err
}

// hash covers only the keys' history. etcd's covers the whole database file, so its number is another.
func (e *exchange) hash(empty) (hashResponse, error) {
	response, err := e.hashKV(hashKVRequest{})
	return hashResponse{headed: response.headed, Hash: response.Hash}, err
}

// snapshot gives the errors that etcd would, and otherwise has nothing to give.
func (e *exchange) snapshot(empty) (empty, error) {
	if _, err := call[any](e, client.SnapshotRequest{}); err != nil {
		return empty{}, err
	}
	return empty{}, refusal.Errorf("a member has no bbolt file to send; save the run with --save")
}
