package gateway

import (
	"strings"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/refusal"
)

// member is client.Member, with the ID in quotes.
type member struct {
	ID         uint64   `json:"ID,omitempty,string"`
	Name       string   `json:"name,omitempty"`
	PeerURLs   []string `json:"peerURLs,omitempty"`
	ClientURLs []string `json:"clientURLs,omitempty"`
	IsLearner  bool     `json:"isLearner,omitempty"`
}

type membersResponse struct {
	headed
	Member  *member  `json:"member,omitempty"`
	Members []member `json:"members,omitempty"`
}

type (
	memberListRequest struct {
		Linearizable bool `json:"linearizable"`
	}
	memberAddRequest struct {
		PeerURLs  []string `json:"peerURLs"`
		IsLearner bool     `json:"isLearner"`
	}
	memberUpdateRequest struct {
		ID       uint64   `json:"ID"`
		PeerURLs []string `json:"peerURLs"`
	}
	memberID struct {
		ID uint64 `json:"ID"`
	}
)

func (e *exchange) members(request client.EtcdRequest) (membersResponse, error) {
	list, err := call[client.Members](e, request)
	all := each(list.Members, func(m client.Member) member { return member(m) })
	return membersResponse{headedBy(list.Header), (*member)(list.Member), all}, err
}

func (e *exchange) changeMember(change client.MemberChange) (membersResponse, error) {
	return e.members(client.MemberChangeRequest{Change: change})
}

func (e *exchange) listMembers(request memberListRequest) (membersResponse, error) {
	return e.members(client.MemberListRequest{Serializable: !request.Linearizable})
}

func (e *exchange) addMember(request memberAddRequest) (membersResponse, error) {
	return e.changeMember(client.MemberChange{Verb: "add", PeerURLs: request.PeerURLs, Learner: request.IsLearner})
}

func (e *exchange) updateMember(request memberUpdateRequest) (membersResponse, error) {
	// Only etcd's clients look at these URLs. A member would store whatever it was given.
	if _, err := client.ParseURLs(strings.Join(request.PeerURLs, ",")); err != nil {
		return membersResponse{}, refusal.Errorf("a member whose peerURLs are not valid is not modelled: %w", err)
	}
	return e.changeMember(client.MemberChange{Verb: "update", ID: request.ID, PeerURLs: request.PeerURLs})
}

func (e *exchange) removeMember(request memberID) (membersResponse, error) {
	return e.changeMember(client.MemberChange{Verb: "remove", ID: request.ID})
}

func (e *exchange) promoteMember(request memberID) (membersResponse, error) {
	return e.changeMember(client.MemberChange{Verb: "promote", ID: request.ID})
}
