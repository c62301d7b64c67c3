package listen

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3election/v3electionpb"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3lock/v3lockpb"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"raftarium/engine/external"
	"raftarium/server/internal/live"
)

// This file turns each gRPC call into the JSON that etcd's own definitions give for its gateway, and back.

// MaxStreams is the most calls that one connection may have under way. More wait their turn.
const MaxStreams = 10_000

// method is one of etcd's API.
type method struct {
	protoreflect.MethodDescriptor
	// path is the gateway's. It is empty for a method that the gateway lacks.
	path              string
	request, response protoreflect.MessageType
}

// methods are by gRPC's full names.
var methods = describeMethods(etcdserverpb.File_rpc_proto, v3lockpb.File_v3lock_proto, v3electionpb.File_v3election_proto)

func describeMethods(files ...protoreflect.FileDescriptor) map[string]method {
	all := map[string]method{}
	for _, file := range files {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				m := method{MethodDescriptor: service.Methods().Get(j)}
				rule, _ := proto.GetExtension(m.Options(), annotations.E_Http).(*annotations.HttpRule)
				m.path = rule.GetPost()
				// The files' own packages have registered every message.
				m.request, _ = protoregistry.GlobalTypes.FindMessageByName(m.Input().FullName())
				m.response, _ = protoregistry.GlobalTypes.FindMessageByName(m.Output().FullName())
				all["/"+string(service.FullName())+"/"+string(m.Name())] = m
			}
		}
	}
	return all
}

func (d *door) rpcOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.UnknownServiceHandler(d.serveRPC), grpc.MaxRecvMsgSize(MaxRequestBytes), grpc.MaxConcurrentStreams(MaxStreams),
		// This is how often etcd lets a client ping.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second}),
	}
}

// rpc is one gRPC call.
type rpc struct {
	*door
	method
	stream grpc.ServerStream
	// template is the call's request to the run, but for its body.
	template external.Request
}

func (d *door) serveRPC(_ any, stream grpc.ServerStream) error {
	name, _ := grpc.MethodFromServerStream(stream)
	m, isKnown := methods[name]
	switch {
	case !isKnown:
		return status.Errorf(codes.Unimplemented, "unknown method %s", name)
	case m.Name() == "Snapshot":
		return status.Error(codes.Unimplemented, "raftarium: a member has no bbolt file to send; save the run with --save")
	case m.path == "":
		return status.Errorf(codes.Unimplemented, "raftarium: %s is not served", name)
	}
	from, _ := peer.FromContext(stream.Context()) // Every call has a peer.
	client, isOpen := d.ports.names.of(from.LocalAddr.String(), from.Addr.String())
	if !isOpen {
		return statusOf(external.ErrConnectionLost)
	}
	c := rpc{d, m, stream, external.Request{Client: client, Member: d.member, Method: external.MethodRPC, Target: m.path}}
	for _, field := range [][2]string{{"hasleader", "Grpc-Metadata-Hasleader"}, {"token", "Grpc-Metadata-Token"}, {"authorization", "Authorization"}} {
		if values := metadata.ValueFromIncomingContext(stream.Context(), field[0]); len(values) > 0 {
			c.template.Header.Add(field[1], values[0])
		}
	}
	switch {
	case m.Name() == "Watch":
		return c.watch()
	case m.IsStreamingClient():
		return c.answerEach()
	default:
		return c.answerNext()
	}
}

func (c rpc) receive() (string, error) {
	message := c.request.New().Interface()
	if err := c.stream.RecvMsg(message); err != nil {
		return "", err
	}
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(message)
	return string(text), err
}

func (c rpc) answerNext() (err error) {
	request := c.template
	request.Body, err = c.receive()
	if err != nil {
		return err
	}
	call := c.run.Call(request)
	defer call.Close()
	return c.relay(call)
}

// answerEach serves a stream whose every request has one response, as a renewal of a lease does.
func (c rpc) answerEach() error {
	for {
		if err := c.answerNext(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// watch goes on after its client has sent all that it will.
func (c rpc) watch() error {
	call := c.run.Call(c.template)
	defer call.Close()
	go func() {
		for message, err := c.receive(); err == nil; message, err = c.receive() {
			call.Send(message)
		}
	}()
	return c.relay(call)
}

// relay sends a call's responses until it ends.
func (c rpc) relay(call *live.Call) error {
	for {
		event, err := call.Next(c.stream.Context())
		switch {
		case err != nil:
			return statusOf(err)
		case event.Status != 0 && event.Status != http.StatusOK:
			return decodeStatus([]byte(event.Body))
		case event.Body == "":
		case c.IsStreamingServer():
			err = c.sendLine(event.Body)
		default:
			err = c.send([]byte(event.Body))
		}
		if err != nil || event.IsLast {
			return err
		}
	}
}

func (c rpc) sendLine(line string) error {
	var parts struct{ Result, Error json.RawMessage }
	if err := json.Unmarshal([]byte(line), &parts); err != nil {
		return err
	}
	if parts.Error != nil {
		return decodeStatus(parts.Error)
	}
	return c.send(parts.Result)
}

func (c rpc) send(text []byte) error {
	message := c.response.New().Interface()
	if err := protojson.Unmarshal(text, message); err != nil {
		return err
	}
	if listing, listsMembers := message.(interface{ GetMembers() []*etcdserverpb.Member }); listsMembers {
		c.advertiseRealPorts(listing.GetMembers())
	}
	return c.stream.SendMsg(message)
}

// advertiseRealPorts keeps a client that follows the list of members from dialling whatever has a simulated address.
func (d *door) advertiseRealPorts(members []*etcdserverpb.Member) {
	for _, member := range members {
		if len(member.GetClientURLs()) == 0 {
			continue
		}
		var host string
		if simulated, err := url.Parse(member.GetClientURLs()[0]); err == nil {
			host = strings.Replace(simulated.Host, "localhost", "127.0.0.1", 1)
		}
		member.ClientURLs = nil
		if address, err := d.ports.realURL(member.GetName(), host); err == nil {
			member.ClientURLs = []string{address}
		}
	}
}

func decodeStatus(text []byte) error {
	var failure struct {
		Code    uint32
		Message string
	}
	if err := json.Unmarshal(text, &failure); err != nil {
		return err
	}
	return status.Error(codes.Code(failure.Code), failure.Message)
}

// isHangUp is true of the ways in which a call ends with no answer at all.
func isHangUp(err error) bool {
	return errors.Is(err, external.ErrConnectionLost) || errors.Is(err, live.ErrStopped) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func statusOf(err error) error {
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	case isHangUp(err):
		return status.Error(codes.Unavailable, err.Error())
	default:
		return status.Error(codes.Unimplemented, "raftarium: "+err.Error())
	}
}
