package ci

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/lensgate/lensgate/internal/state/store"
)

// LargestState bounds a store that travels, packed or not.
const LargestState = 512 << 20

// Digest identifies a packed store.
func Digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Pack returns a whole store as one file, or nil if it is empty.
func Pack(ctx context.Context, from store.Store) ([]byte, error) {
	keys, err := from.List(ctx, "")
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	records := map[string]string{}
	for _, key := range keys {
		record, err := from.Get(ctx, key)
		if err != nil {
			return nil, err
		}
		records[key] = string(record)
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	err = errors.Join(json.NewEncoder(zipped).Encode(records), zipped.Close())
	return packed.Bytes(), err
}

// Unpack fills a store with what [Pack] returned.
func Unpack(ctx context.Context, data []byte, into store.Store) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	var records map[string]string
	if err := json.NewDecoder(io.LimitReader(unzipped, LargestState)).Decode(&records); err != nil {
		return err
	}
	for key, record := range records {
		if err := into.Put(ctx, key, []byte(record)); err != nil {
			return err
		}
	}
	return nil
}
