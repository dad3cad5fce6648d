package ci

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
)

const (
	largestInRecord = 40 << 10
	keptFor         = 30 * 24 * time.Hour
	stateSuffix     = ".lensgate-state.gz"
)

// A carrier moves a small store inside the run's record, and any store as a file in a folder that
// the job may cache. Anyone may have written to that folder, so a store is used only if it has
// the digest that the last record gives.
type carrier struct {
	store store.Store
	dir   string // "" if there is none
	log   func(pipeline.Event)
}

// NewCarrier returns one whose folder is LENSGATE_STATE_DIR, or else in the user's cache.
func NewCarrier(s store.Store, env app.Env, log func(pipeline.Event)) hosted.Carrier {
	c := &carrier{store: s, dir: env.Get("LENSGATE_STATE_DIR"), log: log}
	switch {
	case c.dir != "":
	case env.Get("XDG_CACHE_HOME") != "":
		c.dir = filepath.Join(env.Get("XDG_CACHE_HOME"), "lensgate", "state")
	case env.Get("HOME") != "":
		c.dir = filepath.Join(env.Get("HOME"), ".cache", "lensgate", "state")
	}
	return c
}

func (c *carrier) path(digest string) string { return filepath.Join(c.dir, digest+stateSuffix) }

// Restore implements [hosted.Carrier].
func (c *carrier) Restore(ctx context.Context, last hosted.Pointer) {
	if last.SHA256 == "" {
		return
	}
	data, err := base64.StdEncoding.DecodeString(last.Data)
	if last.Data == "" {
		data, err = c.read(last.SHA256)
	}
	if err == nil && Digest(data) != last.SHA256 {
		err = errors.New("its content is not what that run recorded")
	}
	if err == nil {
		err = Unpack(ctx, data, c.store)
	}
	if err != nil {
		c.log(pipeline.Event{Detail: "the last run's state is of no use, which may cost a review; " +
			"have the job cache the folder LENSGATE_STATE_DIR (" + err.Error() + ")"})
	}
}

func (c *carrier) read(digest string) ([]byte, error) {
	info, err := os.Lstat(c.path(digest))
	if err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("its file is missing")
	}
	file, err := os.Open(c.path(digest))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, LargestState))
}

// Pack implements [hosted.Carrier].
func (c *carrier) Pack(ctx context.Context) hosted.Pointer {
	data, err := Pack(ctx, c.store)
	var pointer hosted.Pointer
	if err == nil && data != nil {
		pointer.SHA256 = Digest(data)
		err = c.write(pointer.SHA256, data)
		if len(data) <= largestInRecord {
			pointer.Data = base64.StdEncoding.EncodeToString(data)
			err = nil // The record has the whole store, so the file is not needed.
		}
	}
	if err != nil {
		c.log(pipeline.Event{Warning: "the state was not saved, which may cost the next run a review (" + err.Error() + ")"})
	}
	return pointer
}

// write also removes the files that are too old to be asked for.
func (c *carrier) write(digest string, data []byte) error {
	if c.dir == "" {
		return errors.New("there is no folder for it; set LENSGATE_STATE_DIR")
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(c.dir) // If this fails, the old files stay.
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(entry.Name(), stateSuffix) && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
	_ = os.Remove(c.path(digest)) // it may be a link that a cache brought
	return os.WriteFile(c.path(digest), data, 0o600)
}
