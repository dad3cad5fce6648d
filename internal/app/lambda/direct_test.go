package lambda

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func FuzzRequest(f *testing.F) {
	seeded.Corpus(f, `{"repository": "acme/shop", "pull_request": 7, "files": ["src/../a.go"], "lenses": ["tests"]}`,
		`{"repository": "acme/shop", "base": "main", "head": "v2", "async": true}`, `{"patch": "/kept/patches/a/../b.diff"}`, `{"status": "20260102-030405-abcdef"}`)
	inv := &invocation{env: []string{"LENSGATE_REPOSITORIES=acme/*"}, store: store.Disk("/kept")}
	f.Fuzz(func(t *testing.T, payload string) {
		req, err := inv.parseRequest([]byte(payload))
		if err != nil {
			return
		}
		key, _ := inv.patchKey(req)
		if req.Repository != "" && !strings.HasPrefix(strings.ToLower(req.Repository), "acme/") || key != "" && !strings.HasPrefix(key, "patches/") {
			t.Errorf("accepted %+v", req)
		}
		for _, path := range append(req.Files, answerKey("x"+req.Status)) {
			if !fs.ValidPath(path) {
				t.Errorf("accepted the path %q", path)
			}
		}
	})
}
