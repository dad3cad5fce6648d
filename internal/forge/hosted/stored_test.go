package hosted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitea"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// giteaV1 has the statuses that `lensgate ci` left on a real Gitea when it held a commit, and
// the account that set them. It is never rewritten.
const giteaV1 = "testdata/gitea-v1.json"

// replayGitea returns a client of a server that knows only that account and those statuses.
func replayGitea(t *testing.T) *gitea.Client {
	var left struct{ User, Statuses json.RawMessage }
	data, err := os.ReadFile(giteaV1)
	if err == nil {
		err = json.Unmarshal(data, &left)
	}
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/user", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(left.User) })
	mux.HandleFunc("GET /api/v1/repos/example/shop/commits/head/statuses", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(left.Statuses)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	client, err := gitea.New(server.URL, "test", "example/shop")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestARecordInGiteasStatusesStillHasItsBlocker(t *testing.T) {
	client := replayGitea(t)
	checker := &statusChecks{Statuses: client, recorder: client, fetched: map[string]string{}}
	checks, err := checker.Checks(t.Context(), "lensgate", "head")
	if err != nil || len(checks) != 1 {
		t.Fatalf("want one run, and got %d: %v", len(checks), err)
	}
	assert.Equal(t, "its conclusion", checks[0].Conclusion, forge.Failure)

	record, _ := decodeCheckRecord(checks[0].Text)
	var blockers []string
	for _, b := range record.Blockers {
		f := b.Finding
		blockers = append(blockers, fmt.Sprintf("%s at %s:%d, %s", f.Title, f.File, f.LineStart, b.Status))
	}
	assert.Equal(t, "its blockers", fmt.Sprint(blockers), "[The total is always zero at pay.go:4, open]")
	assert.Equal(t, "questions about a lost record", len(record.Questions), 0)
}
