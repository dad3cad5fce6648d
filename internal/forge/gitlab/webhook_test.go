package gitlab

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/sjson"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

// examples returns the folder of example deliveries that comes with GitLab's own client.
func examples() string {
	out := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "gitlab.com/gitlab-org/api/client-go/v3").Output())
	return filepath.Join(strings.TrimSpace(string(out)), "testdata", "webhooks")
}

func TestGitLabsExampleDeliveries(t *testing.T) {
	const commit = "95790bf891e76fee5e1747ab589903a6a1f80f22"
	const action, note, command = "object_attributes.action", "object_attributes.note", "/lensgate allow it is fine"
	const status = "object_attributes.status"
	type edits = map[string]any
	dir := examples()
	for i, test := range []struct {
		hook, file string
		edits      edits
		want       string
	}{
		{"Push", "push", nil, "push mike/diaspora 0 da15608 95790bf"},
		{"Push", "push", edits{"after": strings.Repeat("0", 40)}, "ignored"},
		{"Push", "push", edits{"after": "--upload-pack=x"}, "error"},
		{"Tag Push", "tag_push", nil, "ignored"},
		{"Merge Request", "merge_request", nil, "pull_request gitlabhq/gitlab-test 1 da15608"},
		{"Merge Request", "merge_request", edits{action: "approved"}, "ignored"},
		{"Merge Request", "merge_request", edits{action: "update"}, "pull_request gitlabhq/gitlab-test 1 da15608"}, // its labels
		{"Merge Request", "merge_request", edits{action: "update", "object_attributes.state": "merged"}, "ignored"},
		{"Merge Request", "merge_request", edits{action: "update", "changes": edits{"description": edits{"previous": "a"}}}, "ignored"},
		{"Merge Request", "merge_request", edits{action: "update", "changes": edits{"description": edits{"previous": "```\na\n```"}}},
			"pull_request gitlabhq/gitlab-test 1 da15608"},
		{"Merge Request", "merge_request", edits{action: "update", "changes": nil, "object_attributes.oldrev": commit},
			"pull_request gitlabhq/gitlab-test 1 da15608 95790bf"},
		{"Merge Request", "merge_request", edits{"object_attributes.last_commit": nil}, "error"},
		{"Note", "note_merge_request", nil, "ignored"},
		{"Note", "note_merge_request", edits{note: command}, "issue_comment gitlab-org/gitlab-test 1 root false 18:21:36"},
		{"Note", "note_merge_request",
			edits{note: command, "object_attributes.type": "DiffNote", "object_attributes.created_at": "2026-01-02T05:04:05.678+02:00"},
			"issue_comment gitlab-org/gitlab-test 1 root true 03:04:05"},
		{"Note", "note_merge_request", edits{note: command, action: "update"}, "ignored"},
		{"Note", "note_merge_request", edits{note: command, "object_attributes.created_at": "soon"}, "error"},
		{"Note", "note_issue", edits{note: command}, "ignored"},
		{"Note", "note_commit", edits{note: command}, "ignored"},
		{"Pipeline", "pipeline", nil, "ignored"},
		{"Pipeline", "pipeline", edits{status: "pending"}, "pull_request gitlab-org/gitlab-test 1"},
		{"Pipeline", "pipeline", edits{status: "pending", "object_attributes.source": "external"}, "ignored"},
		{"Pipeline", "pipeline", edits{status: "pending", "merge_request": nil}, "push gitlab-org/gitlab-test 0 bcbb5ec"},
		{"Pipeline", "pipeline", edits{status: "pending", "merge_request": nil, "object_attributes.tag": true}, "ignored"},
		{"Pipeline", "pipeline", edits{status: "pending", "merge_request": nil, "object_attributes.sha": "-x"}, "error"},
	} {
		data := must(os.ReadFile(filepath.Join(dir, test.file+".json")))
		for path, value := range test.edits {
			data = must(sjson.SetBytes(data, path, value))
		}
		assert.Equal(t, fmt.Sprint("delivery ", i), describe(ParseEvent(test.hook+" Hook", data)), test.want)
	}
}

func describe(e forge.Event, err error) string {
	switch {
	case err != nil:
		return "error"
	case e.Ignored != "":
		return "ignored"
	}
	text := strings.TrimSpace(fmt.Sprintf("%s %s %d %.7s %.7s", e.Kind, e.Repository, e.Number, e.Head, e.Before))
	if c := e.Comment; c != nil {
		text += fmt.Sprintf(" %s %t %s", c.Author, c.ThreadUnknown, c.At.Format(time.TimeOnly))
	}
	return text
}

func TestADeliveryMustCarryTheSecretOrItsSignature(t *testing.T) {
	now, body, key := time.Unix(1_800_000_000, 0), []byte(`{}`), []byte("a key that is thirty-two bytes..")
	signing := "whsec_" + base64.StdEncoding.EncodeToString(key)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("id.1800000000.{}"))
	signed := http.Header{
		"Webhook-Id": {"id"}, "Webhook-Timestamp": {"1800000000"},
		"Webhook-Signature": {"v1,AAAA v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	carrying := func(token string) http.Header { return http.Header{"X-Gitlab-Token": {token}} }
	assert.Equal(t, "the secret", ValidDelivery(carrying("s"), body, "s", now), true)
	assert.Equal(t, "another", ValidDelivery(carrying("t"), body, "s", now), false)
	assert.Equal(t, "none is set", ValidDelivery(carrying(""), body, "", now), false)
	assert.Equal(t, "a signature", ValidDelivery(signed, body, signing, now), true)
	assert.Equal(t, "of another body", ValidDelivery(signed, []byte(`{ }`), signing, now), false)
	assert.Equal(t, "of an hour ago", ValidDelivery(signed, body, signing, now.Add(time.Hour)), false)
	assert.Equal(t, "a signing token in the open", ValidDelivery(carrying(signing), body, signing, now), false)
}

func FuzzParseEvent(f *testing.F) {
	head := strings.Repeat("a", 40)
	seeded.Corpus(f, `{"ref":"refs/heads/a","after":"`+head+`","commits":[{"id":"`+head+`"}]}`,
		`{"object_attributes":{"iid":1,"action":"update","oldrev":"`+head+`","last_commit":{"id":"`+head+`"}},"changes":{"description":{}}}`,
		`{"merge_request":{"iid":1},"object_attributes":{"id":1,"note":"/lensgate review","created_at":"2026-01-02 03:04:05 UTC","source":{}}}`)
	f.Fuzz(func(t *testing.T, data string) {
		for _, hook := range []string{"Push Hook", "Merge Request Hook", "Note Hook", "Pipeline Hook"} {
			e, _ := ParseEvent(hook, []byte(data))
			for _, id := range []string{e.Head, e.Before, e.FirstCommit} {
				if id != "" && !forge.IsCommit(id) {
					t.Errorf("%s gives the commit %q", hook, id)
				}
			}
		}
	})
}
