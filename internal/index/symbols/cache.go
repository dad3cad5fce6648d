package symbols

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"unsafe"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A Cache keeps the facts of blobs in a few large records, called shards, since a record each
// would cost more to fetch than to parse. Losing any of them costs only time. The
// facts hold names and offsets, and no literal.
type Cache struct {
	Store interface {
		Get(ctx context.Context, key string) ([]byte, error)
		Put(ctx context.Context, key string, data []byte) error
	}
	Prefix string
}

const shardsPerFamily = 8

type shardName struct {
	family string
	number uint8
}

type shards map[shardName]map[string]syntax.Packed

func shardOf(family, key string) shardName {
	digit, _ := strconv.ParseUint(key[:1], 16, 8)
	return shardName{family, uint8(digit % shardsPerFamily)}
}

func (s shards) get(family, key string) syntax.Packed { return s[shardOf(family, key)][key] }

func (c *Cache) key(name shardName) string {
	return fmt.Sprintf("%s%s-%d", c.Prefix, name.family, name.number)
}

func (c *Cache) load(ctx context.Context, families map[string]bool) shards {
	if c == nil {
		return nil
	}
	var names []shardName
	for family := range families {
		for number := range uint8(shardsPerFamily) {
			names = append(names, shardName{family, number})
		}
	}
	loaded := iter.Map(names, func(name *shardName) map[string]syntax.Packed {
		data, _ := c.Store.Get(ctx, c.key(*name)) // a shard that cannot be read is built again
		return decodeShard(data)
	})
	all := shards{}
	for i, records := range loaded {
		all[names[i]] = records
	}
	return all
}

// save rewrites each shard that has gained a blob. Blobs that are no longer in use
// stay, for other branches, while they are the lesser part.
func (c *Cache) save(ctx context.Context, cached shards, blobs map[string]*blob) error {
	if c == nil {
		return nil
	}
	grown := shards{}
	for key, b := range blobs {
		if cached.get(b.lang.Family, key) == "" {
			grown[shardOf(b.lang.Family, key)] = map[string]syntax.Packed{}
		}
	}
	for key, b := range blobs {
		if shard := grown[shardOf(b.lang.Family, key)]; shard != nil {
			shard[key] = b.packed
		}
	}
	failures := iter.Map(slices.Collect(maps.Keys(grown)), func(name *shardName) error {
		const spare = 16
		shard := grown[*name]
		if len(cached[*name]) <= 2*len(shard)+spare {
			maps.Copy(shard, cached[*name])
		}
		return c.Store.Put(ctx, c.key(*name), encodeShard(shard))
	})
	return errors.Join(failures...)
}

// A shard is a checksum, then keys and facts in turn, each after its length.
func encodeShard(records map[string]syntax.Packed) []byte {
	data := make([]byte, 4)
	for _, key := range slices.Sorted(maps.Keys(records)) {
		for _, text := range []string{key, string(records[key])} {
			data = binary.AppendUvarint(data, uint64(len(text)))
			data = append(data, text...)
		}
	}
	binary.BigEndian.PutUint32(data, checksum(data[4:]))
	return data
}

// checksum starts from the version of the facts, so that a shard that another version wrote does not match.
func checksum(data []byte) uint32 { return crc32.Update(syntax.Version(), crc32.IEEETable, data) }

// decodeShard returns nil for a damaged shard. The records point into data, which must not change afterwards.
func decodeShard(data []byte) map[string]syntax.Packed {
	if len(data) < 4 || binary.BigEndian.Uint32(data) != checksum(data[4:]) {
		return nil
	}
	var texts []string
	data = data[4:]
	for len(data) > 0 {
		length, n := binary.Uvarint(data)
		if n <= 0 || length == 0 || length > uint64(len(data)-n) {
			return nil
		}
		texts = append(texts, unsafe.String(&data[n], length))
		data = data[n+int(length):]
	}
	records := make(map[string]syntax.Packed, len(texts)/2)
	for i := 1; i < len(texts); i += 2 {
		records[texts[i-1]] = syntax.Packed(texts[i])
	}
	return records
}
