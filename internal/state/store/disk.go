package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Disk is a store in a directory, which is made at the first write.
type Disk string

// tempPrefix marks a record that is still being written.
const tempPrefix = ".tmp-"

// Locate implements [Store].
func (d Disk) Locate(key string) string { return filepath.Join(string(d), filepath.FromSlash(key)) }

// Get implements [Store].
func (d Disk) Get(_ context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	return os.ReadFile(d.Locate(key))
}

// Put implements [Store].
func (d Disk) Put(_ context.Context, key string, data []byte) error {
	return d.write(key, data, os.Rename)
}

// Create implements [Store]. A hard link is atomic and refuses to replace.
func (d Disk) Create(_ context.Context, key string, data []byte) error {
	return d.write(key, data, os.Link)
}

// write fills a temporary file and then has publish give it its name, so that no reader sees half a record.
func (d Disk) write(key string, data []byte, publish func(from, to string) error) error {
	if err := checkKey(key); err != nil {
		return err
	}
	target := d.Locate(key)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	tempPath := filepath.Join(filepath.Dir(target), tempPrefix+rand.Text())
	temp, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return publish(temp.Name(), target)
}

// List implements [Store].
func (d Disk) List(_ context.Context, prefix string) ([]string, error) {
	var keys []string
	// The prefix may end in a slash or in a part of a name. With a letter added, path.Dir gives its folder in both cases.
	folder := path.Dir(prefix + "x")
	err := fs.WalkDir(os.DirFS(string(d)), folder, func(key string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // A folder that does not exist has no records.
		case err != nil:
			return err
		case !entry.IsDir() && strings.HasPrefix(key, prefix) && !strings.HasPrefix(entry.Name(), "."):
			keys = append(keys, key)
		}
		return nil
	})
	slices.Sort(keys)
	return keys, err
}

// Delete implements [Store].
func (d Disk) Delete(_ context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	err := os.Remove(d.Locate(key))
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
