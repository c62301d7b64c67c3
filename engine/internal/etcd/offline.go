package etcd

import "raftarium/engine/internal/member"

// This file is what etcdutl needs of a database that it opens by itself.

// InUse reports whether a member that runs has the file open.
func (f *storedFile) InUse() bool {
	if f.live == nil {
		return false
	}
	s := f.user()
	return s != nil && s.isLive()
}

// Defragment gives back the free space in a database that is not in use.
func (f *storedFile) Defragment() {
	shrink := func(image member.Image) member.Image {
		state := image.(data)
		state.file = databaseFile{size: state.bytesInUse()}
		return state
	}
	if f.live != nil {
		f.live.RewriteStore(shrink)
		return
	}
	// Other copies of the file may share what is frozen.
	own := f.frozen.Open()
	own.RewriteStore(shrink)
	f.frozen = own.Copy()
}
