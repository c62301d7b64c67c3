package bridge

import (
	"bufio"
	"net"
	"net/http"
	"sync/atomic"
)

// closeOnce lets one close frame out. The websocket library answers the browser's echo of its close
// frame with another, and Chromium then reports 1006 in place of the code.
type closeOnce struct {
	http.ResponseWriter
	closing, closed atomic.Bool
}

func (c *closeOnce) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(c.ResponseWriter).Hijack()
	if err == nil {
		err = buffers.Flush()
		buffers.Writer.Reset(frameWriter{conn, c})
	}
	return conn, buffers, err
}

type frameWriter struct {
	conn net.Conn
	line *closeOnce
}

// Write relies on the library flushing each control frame by itself.
func (w frameWriter) Write(data []byte) (int, error) {
	const closeFrame, headerBytes = 0x88, 2
	isClose := len(data) >= headerBytes && data[0] == closeFrame && len(data) == headerBytes+int(data[1])
	if isClose && w.line.closing.Load() && w.line.closed.Swap(true) {
		return len(data), nil
	}
	return w.conn.Write(data)
}
