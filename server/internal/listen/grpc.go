package listen

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3election/v3electionpb"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3lock/v3lockpb"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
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
// The calls that are made most skip the JSON, in kv.go.

// MaxStreams is the most calls that one connection may have under way. More wait their turn.
const MaxStreams = 10_000

const (
	// A port keeps this many goroutines for its calls, since a new one must grow its stack. More calls get new ones.
	streamWorkers = 48
	// With windows of a fixed size, gRPC sends no pings to measure the link.
	streamWindow     = 256 << 10
	connectionWindow = 4 << 20
)

// method is one of etcd's API.
type method struct {
	protoreflect.MethodDescriptor
	// path is the method's route in the run.
	path              string
	request, response protoreflect.MessageType
}

// pathsBeyondGateway are for the methods to which etcd's definitions give no route.
var pathsBeyondGateway = map[protoreflect.Name]string{"RangeStream": "/v3/kv/rangestream"}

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
				m.path = cmp.Or(rule.GetPost(), pathsBeyondGateway[m.Name()])
				// The files' own packages have registered every message.
				m.request, _ = protoregistry.GlobalTypes.FindMessageByName(m.Input().FullName())
				m.response, _ = protoregistry.GlobalTypes.FindMessageByName(m.Output().FullName())
				all["/"+string(service.FullName())+"/"+string(m.Name())] = m
			}
		}
	}
	return all
}

func (d *door) newRPCServer() *grpc.Server {
	server := grpc.NewServer(
		grpc.UnknownServiceHandler(d.serveRPC), grpc.MaxRecvMsgSize(MaxRequestBytes), grpc.MaxConcurrentStreams(MaxStreams),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow),
		// This is how often etcd lets a client ping.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second}),
	)
	// As in etcd, a member that answers at all says that it is serving.
	healthpb.RegisterHealthServer(server, health.NewServer())
	return server
}

// unknownMethod is what gRPC says of a name that no service of etcd's has.
func unknownMethod(fullName string) error {
	service, name, _ := strings.Cut(strings.TrimPrefix(fullName, "/"), "/")
	for known := range methods {
		if strings.HasPrefix(known, "/"+service+"/") {
			return status.Errorf(codes.Unimplemented, "unknown method %s for service %s", name, service)
		}
	}
	return status.Errorf(codes.Unimplemented, "unknown service %s", service)
}

// passedMetadata pairs each key that can change an answer with the field in which the gateway takes it.
var passedMetadata = [][2]string{
	{rpctypes.MetadataRequireLeaderKey, leaderField},
	{rpctypes.TokenFieldNameGRPC, "Grpc-Metadata-Token"},
	{rpctypes.TokenFieldNameSwagger, "Authorization"},
}

const leaderField = "Grpc-Metadata-Hasleader"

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
	if !isKnown {
		return unknownMethod(name)
	}
	from, _ := peer.FromContext(stream.Context()) // Every call has a peer.
	client, isOpen := d.ports.names.of(from.LocalAddr)
	if !isOpen {
		return statusOf(external.ErrConnectionLost)
	}
	c := rpc{d, m, stream, external.Request{Client: client, Member: d.member, Method: external.MethodRPC, Target: m.path}}
	for _, field := range passedMetadata {
		if values := metadata.ValueFromIncomingContext(stream.Context(), field[0]); len(values) > 0 {
			c.template.Header.Add(field[1], values[0])
		}
	}
	switch {
	case m.Name() == "Watch":
		return c.watch()
	case m.IsStreamingClient() && c.template.Header.Get(leaderField) == rpctypes.MetadataHasLeader:
		return c.answerEachWhileLed()
	case m.IsStreamingClient():
		return c.answerEach()
	default:
		return c.answerNext()
	}
}

func (c rpc) receive() (proto.Message, error) {
	message := c.request.New().Interface()
	return message, c.stream.RecvMsg(message)
}

func toJSON(message proto.Message) (string, error) {
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(message)
	return string(text), err
}

func (c rpc) answerNext() error {
	message, err := c.receive()
	if err != nil {
		return err
	}
	request := c.template
	if !c.IsStreamingServer() {
		request.Message = toTyped(message)
	}
	if request.Message == nil {
		request.Body, err = toJSON(message)
	}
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

// answerEachWhileLed is answerEach for a stream that needs a leader. etcd has one rule for all such streams: it
// refuses a new one at once, and ends an open one after three election timeouts. A watch stream with no watchers
// follows that rule and does nothing else, so this stream lasts as long as one of those.
func (c rpc) answerEachWhileLed() error {
	empty := c.template
	empty.Target = methods[etcdserverpb.Watch_Watch_FullMethodName].path
	witness := c.run.Call(empty)
	defer witness.Close()
	c.template.Header = slices.Clone(c.template.Header)
	c.template.Header = slices.DeleteFunc(c.template.Header, func(f external.Field) bool { return f.Name == leaderField })
	ended := make(chan error, 2)
	go func() { ended <- c.relay(witness) }()
	go func() { ended <- c.answerEach() }()
	return <-ended
}

// watch goes on after its client has sent all that it will.
func (c rpc) watch() error {
	call := c.run.Call(c.template)
	defer call.Close()
	go func() {
		for err := error(nil); err == nil; {
			err = c.forwardNext(call)
		}
	}()
	return c.relay(call)
}

// forwardNext waits while the member is behind, and gRPC's flow control then holds the client back.
func (c rpc) forwardNext(call *live.Call) error {
	message, err := c.receive()
	if err != nil {
		return err
	}
	text, err := toJSON(message)
	if err != nil {
		return err
	}
	return call.Send(c.stream.Context(), text)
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
		case event.Message != nil:
			err = c.stream.SendMsg(fromTyped(event.Message))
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
		for _, member := range listing.GetMembers() {
			member.ClientURLs = c.realClientURLs(member.GetName(), member.GetClientURLs())
		}
	}
	return c.stream.SendMsg(message)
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
