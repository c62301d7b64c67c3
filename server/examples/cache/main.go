// Command cache keeps a copy of the keys under app/, and prints it whenever it changes. It has a mistake, which
// docs/up.md finds and mends.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

const prefix = "app/"

type cache struct {
	etcd   *clientv3.Client
	values map[string]string
	// next is the first revision that the values lack.
	next int64
}

func main() {
	etcd, err := clientv3.New(clientv3.Config{Endpoints: os.Args[1:], Logger: zap.NewNop()})
	if err != nil {
		log.Fatal(err)
	}
	c := &cache{etcd: etcd}
	c.list()
	for {
		c.watch()
	}
}

func (c *cache) list() {
	response, err := c.etcd.Get(context.Background(), prefix, clientv3.WithPrefix())
	if err != nil {
		log.Fatal(err)
	}
	c.values, c.next = map[string]string{}, response.Header.GetRevision()+1
	for _, kv := range response.Kvs {
		c.values[string(kv.GetKey())] = string(kv.GetValue())
	}
	fmt.Println(c.values)
}

// watch returns when its watch has ended.
func (c *cache) watch() {
	for response := range c.etcd.Watch(context.Background(), prefix, clientv3.WithPrefix(), clientv3.WithRev(c.next)) {
		if response.CompactRevision != 0 {
			c.next = response.CompactRevision
			return
		}
		for _, event := range response.Events {
			if key := string(event.GetKv().GetKey()); event.GetType() == clientv3.EventTypeDelete {
				delete(c.values, key)
			} else {
				c.values[key] = string(event.GetKv().GetValue())
			}
			c.next = event.GetKv().GetModRevision() + 1
			fmt.Println(c.values)
		}
	}
}
