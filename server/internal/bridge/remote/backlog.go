package remote

import (
	"context"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"
)

const maxBacklogBytes = 64 << 20

var errBacklog = fmt.Errorf("the watch was ended, because its reader fell %d MiB behind", maxBacklogBytes>>20)

// relay passes a watch on, and ends it if its reader falls far behind, as a stopped job does.
// etcd's client would keep every response.
func relay(ctx context.Context, in clientv3.WatchChan, end context.CancelCauseFunc) clientv3.WatchChan {
	out := make(chan clientv3.WatchResponse)
	go func() {
		defer close(out)
		var queue []clientv3.WatchResponse
		for backlog := 0; in != nil || len(queue) > 0; {
			var reader chan clientv3.WatchResponse
			var next clientv3.WatchResponse
			if len(queue) > 0 {
				reader, next = out, queue[0]
			}
			select {
			case <-ctx.Done():
				return
			case reader <- next:
				queue[0] = clientv3.WatchResponse{}
				queue, backlog = queue[1:], backlog-weight(next)
			case response, open := <-in:
				switch {
				case !open:
					in = nil
				case backlog > maxBacklogBytes:
					end(errBacklog)
					return
				default:
					queue, backlog = append(queue, response), backlog+weight(response)
				}
			}
		}
	}()
	return out
}

// weight is roughly the memory that a response holds.
func weight(response clientv3.WatchResponse) int {
	const overhead = 256
	size := overhead
	for _, event := range response.Events {
		size += overhead + 2*len(event.Kv.GetKey()) + len(event.Kv.GetValue()) + len(event.PrevKv.GetValue())
	}
	return size
}
