package hosted

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"testing"

	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func FuzzCheckRecord(f *testing.F) {
	seeded.Corpus(f, `{"version":1,"pull":7,"decisions":[{"version":1,"kind":"allowed","at":"2026-01-02T03:04:05Z"}],"questions":["why"],"review":"r","state":{"run":3}}`,
		`{"version":1,"pull":7,"findings":[{"id":"ab12","severity":"high"}],"by_hand":true}`, checkRecord{Pull: 7}.encode())
	f.Fuzz(func(t *testing.T, text string) {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.BestSpeed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		for _, check := range []string{text, recordOpen + base64.StdEncoding.EncodeToString(packed.Bytes()) + recordClose} {
			if m, ok := decodeCheckRecord(check); ok {
				again, ok := decodeCheckRecord(m.encode())
				if !ok || again.encode() != m.encode() || len(m.encode()) > github.MaxText {
					t.Errorf("%+v does not survive another check", m)
				}
			}
		}
	})
}
