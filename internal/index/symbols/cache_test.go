package symbols

import (
	"encoding/binary"
	"maps"
	"testing"

	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func FuzzShard(f *testing.F) {
	seeded.Corpus(f, string(encodeShard(map[string]syntax.Packed{"ab12": "some facts", "cd34": "other facts"})[4:]))
	f.Fuzz(func(t *testing.T, body string) {
		sum := checksum([]byte(body))
		records := decodeShard(append(binary.BigEndian.AppendUint32(nil, sum), body...))
		if !maps.Equal(decodeShard(encodeShard(records)), records) || decodeShard(append(binary.BigEndian.AppendUint32(nil, sum+1), body...)) != nil {
			t.Errorf("%q", body)
		}
	})
}
