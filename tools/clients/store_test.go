package clients

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"k8s.io/apimachinery/pkg/api/apitesting"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/apis/example"
	examplev1 "k8s.io/apiserver/pkg/apis/example/v1"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	suite "k8s.io/apiserver/pkg/storage/testing"
	"k8s.io/apiserver/pkg/storage/value"
	"k8s.io/utils/clock"
)

// The suite expects this before each stored value.
const valuePrefix = "test!"

// setUp starts three members that report progress each second, since the suite cannot wait ten minutes.
const setUp = `sim cluster etcd
	for m in m1 m2 m3; do ssh $m 'echo ETCD_WATCH_PROGRESS_NOTIFY_INTERVAL=1s >>/etc/default/etcd; systemctl restart etcd'; done
	until etcdctl endpoint health --cluster; do sleep 1; done`

var (
	pods      = schema.GroupResource{Resource: "pods"}
	errBroken = errors.New("bits flipped")
)

// store is Kubernetes' own storage layer on a cluster of its own, with the hooks that the suite asks for.
type store struct {
	storage.Interface
	client      *kubernetes.Client
	reads       *suite.KVRecorder
	lists       *suite.KubernetesRecorder
	codec       *breakableCodec
	prefixer    *suite.PrefixTransformer
	transformer *swappableTransformer
}

func newStore(t *testing.T) *store {
	client, err := kubernetes.New(up(t, setUp).config())
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	s := &store{client: client, lists: suite.NewKubernetesRecorder(client.Kubernetes), transformer: &swappableTransformer{}}
	s.reads = suite.NewKVRecorder(client.KV, s.lists)
	client.KV, client.Kubernetes = s.reads, s.lists

	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, metav1.SchemeGroupVersion)
	must(t, errors.Join(example.AddToScheme(scheme), examplev1.AddToScheme(scheme)))
	s.codec = &breakableCodec{Codec: apitesting.TestCodec(serializer.NewCodecFactory(scheme), examplev1.SchemeGroupVersion)}
	s.prefixer = suite.NewPrefixTransformer([]byte(valuePrefix), false)
	s.transformer.current.Store(new(value.Transformer(s.prefixer)))

	compactor := etcd3.NewCompactor(client.Client, 0, clock.RealClock{}, nil)
	t.Cleanup(compactor.Stop)
	// A lease that is shared for longer would outlast the suite's patience.
	leases := etcd3.NewDefaultLeaseManagerConfig()
	leases.ReuseDurationSeconds = 1
	versioner := storage.APIObjectVersioner{}
	layer, err := etcd3.New(
		client, compactor, s.codec,
		func() runtime.Object { return &example.Pod{} }, func() runtime.Object { return &example.PodList{} },
		"", "/pods/", pods, s.transformer, leases, etcd3.NewDefaultDecoder(s.codec, versioner), versioner,
	)
	must(t, err)
	t.Cleanup(layer.Close)
	s.Interface = layer
	return s
}

// swappableTransformer lets a test change how values are stored, from outside the storage layer.
type swappableTransformer struct {
	current atomic.Pointer[value.Transformer]
	broken  atomic.Bool
}

func (s *swappableTransformer) TransformFromStorage(ctx context.Context, data []byte, of value.Context) ([]byte, bool, error) {
	if s.broken.Load() {
		return nil, false, errBroken
	}
	return (*s.current.Load()).TransformFromStorage(ctx, data, of)
}

func (s *swappableTransformer) TransformToStorage(ctx context.Context, data []byte, of value.Context) ([]byte, error) {
	return (*s.current.Load()).TransformToStorage(ctx, data, of)
}

func (s *store) UpdateTransformer(modify suite.TransformerModifier) (undo func()) {
	before := s.transformer.current.Load()
	s.transformer.current.Store(new(modify(*before)))
	return func() { s.transformer.current.Store(before) }
}

func (s *store) UpdatePrefixTransformer(modify suite.PrefixTransformerModifier) (undo func()) {
	return s.UpdateTransformer(func(value.Transformer) value.Transformer { return modify(new(*s.prefixer)) })
}

type breakableCodec struct {
	runtime.Codec
	broken atomic.Bool
}

func (b *breakableCodec) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	if b.broken.Load() {
		return nil, nil, errBroken
	}
	return b.Codec.Decode(data, defaults, into)
}

// corruption is the storage layer's error for an object that it cannot read. Its type is private.
func corruption(ctx context.Context) error {
	unreadable := &swappableTransformer{}
	unreadable.broken.Store(true)
	_, _, err := etcd3.WithCorruptObjErrorHandlingTransformer(unreadable).TransformFromStorage(ctx, nil, nil)
	return err
}

// checkKey checks that etcd has the object, and that its version is not stored with it.
func (s *store) checkKey(ctx context.Context, t *testing.T, key string) {
	found, err := s.client.KV.Get(ctx, key)
	must(t, err)
	if found.Count != 1 {
		t.Fatalf("etcd has %d keys at %s", found.Count, key)
	}
	object, err := runtime.Decode(s.codec, []byte(strings.TrimPrefix(string(found.Kvs[0].Value), valuePrefix)))
	must(t, err)
	if version := object.(*example.Pod).ResourceVersion; version != "" {
		t.Errorf("%s was stored with version %s", key, version)
	}
}

// checkReads checks that etcd gave a list no more objects than it needed, and no fewer.
func (s *store) checkReads(t *testing.T, _, needed uint64) {
	if read := s.prefixer.GetReadsAndReset(); read != needed {
		t.Errorf("%d objects were read, and %d needed", read, needed)
	}
}

func (s *store) nextRevision(ctx context.Context, t *testing.T) int64 {
	put, err := s.client.Put(ctx, "unrelated", "")
	must(t, err)
	return put.Header.Revision
}

// compact returns once the storage layer has heard of the compaction, through its watch.
func (s *store) compact(ctx context.Context, t *testing.T, resourceVersion string) {
	revision, err := strconv.ParseInt(resourceVersion, 10, 64)
	must(t, err)
	// A try with the wrong count of earlier compactions only learns the right one.
	count, _, compacted, err := etcd3.Compact(ctx, s.client.Client, 0, revision)
	if err == nil && compacted != revision {
		_, _, _, err = etcd3.Compact(ctx, s.client.Client, count, revision)
	}
	must(t, err)
	hasHeard := func(context.Context) (bool, error) { return s.CompactRevision() == revision, nil }
	must(t, wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, hasHeard))
}

func (s *store) keys(ctx context.Context) (keys []string, err error) {
	found, err := s.client.KV.Get(ctx, "/pods/", clientv3.WithPrefix(), clientv3.WithKeysOnly())
	if err != nil {
		return nil, err
	}
	for _, kv := range found.Kvs {
		keys = append(keys, string(kv.Key))
	}
	return keys, nil
}
