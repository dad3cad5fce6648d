// Package giteatest starts a real Gitea on loopback, with users, repositories and pull requests.
// Starting takes some seconds, so a test starts one server, and each subtest makes a repository.
package giteatest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

// The accounts. None of them but Admin administers the site.
const (
	Admin  = "site-admin"
	Owner  = "acme"       // owns each repository
	Bot    = "lensgate"   // may push to it
	Writer = "maintainer" // may push to it
	Reader = "reader"     // may only read and comment

	// Password is that of every account.
	Password = "only-for-tests"
)

// A Server is a running Gitea.
type Server struct {
	URL string // with no slash at its end
	// Tokens has each account's token. ReadToken is Bot's, and can write nothing.
	Tokens    map[string]string
	ReadToken string

	repositories atomic.Int64
}

// An Object is a JSON object.
type Object = map[string]any

// settings keep the server from calling anything but loopback.
const settings = `APP_NAME = Gitea
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
[actions]
DEFAULT_ACTIONS_URL = self
[log]
MODE = file
LEVEL = Warn
`

// Start runs a server until the test ends. Without the program, the test is skipped or, in CI, fails.
func Start(t testing.TB) *Server {
	t.Helper()
	program := toolstest.Path(t, "bin/gitea")
	address := toolstest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	dir := dataDir(t)
	config := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(config, fmt.Appendf(nil, settings, port), 0o600); err != nil {
		t.Fatal(err)
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--work-path", dir, "--config", config}, args...)...)
		cmd.Env = []string{"HOME=" + dir, "USER=git", "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	s := &Server{URL: "http://" + address, Tokens: map[string]string{}}
	toolstest.Serve(t, command("web"), s.URL+"/api/healthz")

	create := command("admin", "user", "create", "--admin", "--must-change-password=false",
		"--username", Admin, "--password", Password, "--email", Admin+"@example.com")
	out, err := create.CombinedOutput()
	if err != nil {
		t.Fatalf("make the first account: %v\n%s", err, out)
	}
	s.Tokens[Admin] = s.NewToken(t, Admin, "all")
	for _, login := range []string{Owner, Bot, Writer, Reader} {
		account := Object{"username": login, "password": Password, "email": login + "@example.com", "must_change_password": false}
		s.Call(t, Admin, "POST /admin/users", account, nil)
		if login != Bot {
			s.Tokens[login] = s.NewToken(t, login, "all")
		}
	}
	s.Tokens[Bot] = s.NewToken(t, Bot, "write:repository", "write:issue", "read:user", "read:organization") // as the manual says
	s.ReadToken = s.NewToken(t, Bot, "read:repository", "read:issue", "read:user")
	return s
}

// dataDir is removed as far as it can be: a killed server's git may still be writing in it.
func dataDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "giteatest-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// NewToken makes a token with some scopes.
func (s *Server) NewToken(t testing.TB, login string, scopes ...string) string {
	t.Helper()
	request := s.request(t, "POST /users/"+login+"/tokens", Object{"name": strings.Join(scopes, " "), "scopes": scopes})
	request.SetBasicAuth(login, Password)
	status, answer := send(t, request)
	var token struct{ SHA1 string }
	if json.Unmarshal(answer, &token) != nil || token.SHA1 == "" {
		t.Fatalf("make a token for %s: %d %s", login, status, answer)
	}
	return token.SHA1
}

// Try calls the API as an account, with a route such as "GET /version". body may be nil.
func (s *Server) Try(t testing.TB, login, route string, body any) (status int, answer []byte) {
	t.Helper()
	request := s.request(t, route, body)
	request.Header.Set("Authorization", "token "+s.Tokens[login])
	return send(t, request)
}

// Call is [Server.Try] for a call that must succeed. It reads the answer into a value, unless that is nil.
func (s *Server) Call(t testing.TB, login, route string, body, into any) {
	t.Helper()
	status, answer := s.Try(t, login, route, body)
	if status >= http.StatusMultipleChoices {
		t.Fatalf("%s as %s: %d %s", route, login, status, answer)
	}
	if into == nil {
		return
	}
	if err := json.Unmarshal(answer, into); err != nil {
		t.Fatalf("%s: %v in %s", route, err, answer)
	}
}

func (s *Server) request(t testing.TB, route string, body any) *http.Request {
	t.Helper()
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // plain values cannot fail
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+"/api/v1"+path, bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	return request
}

func send(t testing.TB, request *http.Request) (status int, answer []byte) {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err = io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, answer
}
