package console

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/report"
)

type object = githubtest.Object

const (
	hostile     = `<img src=x onerror="window.owned=1"><script>window.owned=1</script>`
	hostileName = `<img src=x onerror="owned=1">'.txt`
	pullNumber  = 7
)

// site is a branch of three linked files and an odd one, a model, and perhaps a forge.
type site struct {
	*gittest.Repo
	t      testing.TB
	hub    *githubtest.Server
	desk   *desk.Desk
	url    string
	script atomic.Pointer[func(*modeltest.Call)]
	// unnamed starts the console as lensgate serve does with no flag, and not on the range main...topic.
	unnamed bool
}

func newSite(t testing.TB, settings string) *site {
	s := &site{Repo: gittest.New(t), t: t}
	model := modeltest.Start(func(c *modeltest.Call) {
		if script := s.script.Load(); script != nil {
			(*script)(c)
		}
		if !c.Answered() {
			c.Reply(modeltest.ByMarks(c.Lens, c.Prompt))
		}
	})
	t.Cleanup(model.Close)
	own := gittest.New(t)
	own.Write("own.yml", "profile: quick\n"+settings)
	s.Env = append(s.Env, "OPENAI_BASE_URL="+model.URL+"/v1", "LENSGATE_MODEL=gpt-4.1", "LENSGATE_CONFIG="+own.Dir+"/own.yml")
	s.Commit("till.go", "package shop\n\nfunc Total(prices []int) int {\n\treturn prices[0]\n}\n", "idle.txt", "idle\n")
	s.Git("checkout", "-q", "-b", "topic")
	s.Commit("till.go", "package shop\n\nfunc Total(prices []int, tax int) int {\n\treturn prices[0] + tax // BUG correctness high: Crash "+hostile+"\n}\n",
		"pay.go", "package shop\n\nfunc Pay() int { return Total(nil, 2) }\n", "pay_test.go", "package shop\n\nfunc TestPay() { Pay() }\n", hostileName, hostile+"\n", "go.sum", "x\n")
	return s
}

// hosted opens a pull request for the branch.
func (s *site) hosted(author string) *site {
	s.hub = githubtest.Start(s.t)
	s.Git("remote", "add", "origin", s.hub.URL+"/"+githubtest.Repository)
	s.Env = append(s.Env, "GITHUB_API_URL="+s.hub.URL+"/api/v3", "GITHUB_TOKEN="+githubtest.UserToken)
	s.hub.SetPull(pullNumber, object{"title": "Add tax " + hostile, "user": object{"login": author}, "head": object{"sha": strings.TrimSpace(s.Git("rev-parse", "HEAD"))}})
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// serve starts a console, afresh if one has run before.
func (s *site) serve() *site {
	ctx, stop := context.WithCancel(context.Background())
	w, err := app.Open(ctx, app.Place{Dir: s.Dir}, s.Env)
	s.must(err)
	s.desk = desk.Open(ctx, w, "topic")
	if !s.unnamed {
		s.desk.Resolve = func(ctx context.Context) (app.Target, error) {
			target, _, err := w.Range(ctx, "main...topic")
			return target, err
		}
	}
	s.must(s.desk.OfferChoices(ctx, desk.AllWork, "main...topic"))
	s.desk.AskEvery = 0
	c, err := Listen(ctx, s.desk, 0)
	s.must(err)
	ended := make(chan error, 1)
	go func() { ended <- c.Serve() }()
	s.t.Cleanup(func() {
		stop()
		s.must(receive(s.t, "the console to stop", ended))
		w.Close()
	})
	s.url = c.URL
	return s
}

func (s *site) target() app.Target {
	target, err := s.desk.Resolve(s.t.Context())
	s.must(err)
	return target
}

func (s *site) review() *report.Report {
	r, err := s.desk.Engine().Review(s.t.Context(), app.Job{Target: s.target()})
	s.must(err)
	return r
}

func (s *site) declare(text string) {
	_, err := s.desk.Engine().FileWalkthrough(s.t.Context(), s.target(), config.File{Name: "test", Data: []byte(text)}, "")
	s.must(err)
}
