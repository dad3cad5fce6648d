package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

// A lossyProxy has the server carry out every write, and then breaks the connection instead of answering.
type lossyProxy struct {
	server http.Handler
	writes atomic.Int32
	// After the first write it refuses everything, until isDown is cleared.
	isDown atomic.Bool
	// turn keeps the console's polling from seeing a review that the server has stored only in part.
	turn sync.Mutex
}

func (p *lossyProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.turn.Lock()
	defer p.turn.Unlock()
	switch {
	case p.isDown.Load():
		http.Error(w, "not now", http.StatusConflict)
	case r.Method == http.MethodGet:
		p.server.ServeHTTP(w, r)
	default:
		p.server.ServeHTTP(httptest.NewRecorder(), r)
		p.isDown.Store(p.writes.Add(1) == 1)
		panic(http.ErrAbortHandler)
	}
}

func TestABatchReachesARealGiteaOnceThoughEveryAnswerIsLost(t *testing.T) {
	t.Parallel()
	gitea := giteatest.Start(t)
	b := newBrowser(t)
	pull := gitea.NewRepo(t, "list.txt", numbered(9, nil)).Propose("topic", "list.txt", numbered(9, map[int]string{5: "fifth"}))
	pull.Comment(giteatest.Writer, "Ready for a look")
	pull.Do(giteatest.Writer, fmt.Sprintf("POST /pulls/%d/reviews", pull.Number),
		object{"event": "COMMENT", "comments": []object{{"path": "list.txt", "new_position": 4, "body": "Is this one right?"}}}, nil)

	address, _ := url.Parse(gitea.URL)
	lossy := &lossyProxy{server: httputil.NewSingleHostReverseProxy(address)}
	proxy := httptest.NewServer(lossy)
	t.Cleanup(proxy.Close)
	s := &site{Repo: pull.Author, t: t}
	s.Env = append(s.Env, "GITEA_SERVER_URL="+proxy.URL, "GITEA_REPOSITORY="+pull.Name, "GITEA_TOKEN="+gitea.Tokens[giteatest.Reader])
	s.Git("remote", "set-url", "origin", proxy.URL+"/"+pull.Name+".git")
	// The reader is a line ahead of the pull request.
	s.Commit("list.txt", "not pushed\n"+numbered(9, map[int]string{5: "fifth"}))
	s.serve()
	s.draft(desk.Draft{File: "list.txt", Line: 6, Body: "Why in words?"})
	s.draft(desk.Draft{File: "list.txt", Line: 5, Old: true, Body: "This was fine"})
	s.draft(desk.Draft{File: "list.txt", Line: 1, Body: "Only here"})
	s.draft(desk.Draft{ReplyTo: pull.Remarks()[0].ID, Body: "It is"})

	b.open(s.url + "changes")
	b.sees("#general", "1 general comment")
	b.sees(`[data-new="5"] + .said`, "Is this one right?")
	b.fillBox()
	b.click("#box .main")
	b.sees("#box .error", "answer was lost")
	b.counts("#box .main:enabled", 1)
	lossy.isDown.Store(false)
	b.click("#box .main:enabled")
	b.sees("#sent", "with 4 drafts")
	b.sees("#drafts", "0 drafts")
	b.sees(`[data-new="5"] + .said`, "It is")

	assert.Equal(t, "writes", lossy.writes.Load(), 2)
	var remarks []string
	for _, r := range pull.Remarks() {
		remarks = append(remarks, fmt.Sprintf("%d/%d %s", r.OldLine, r.Line, visible(object{"body": r.Body})))
	}
	slices.Sort(remarks)
	assert.Equal(t, "remarks", strings.Join(remarks, ", "), "0/4 Is this one right?, 0/4 It is, 0/5 Why in words?, 5/0 This was fine")
	var reviews []object
	pull.Do(giteatest.Writer, fmt.Sprintf("GET /pulls/%d/reviews", pull.Number), nil, &reviews)
	assert.Equal(t, "reviews, with the thread's and the reply's", len(reviews), 3)
	assert.Equal(t, "the review", fmt.Sprint(reviews[1]["state"], " ", visible(reviews[1])),
		"REQUEST_CHANGES Not yet\n\nOn `list.txt`, line 1:\n\n```\nnot pushed\n```\n\nOnly here")

	// Gitea does not move a thread with its line, so a reply after a push would be on other code.
	s.Git("remote", "set-url", "origin", gitea.GitURL(giteatest.Writer, pull.Name))
	pull.ForcePush()
	s.Git("remote", "set-url", "origin", proxy.URL+"/"+pull.Name+".git")
	s.draft(desk.Draft{ReplyTo: pull.Remarks()[0].ID, Body: "Still so"})
	b.open(s.url)
	b.keys("s")
	b.sees("#box", "its thread's line has moved")
	b.click("#box .main")
	b.sees("#sent", "with 1 draft")
	assert.Equal(t, "remarks, after the push", len(pull.Remarks()), len(remarks))
	pull.Do(giteatest.Writer, fmt.Sprintf("GET /pulls/%d/reviews", pull.Number), nil, &reviews)
	assert.Equal(t, "the reply", visible(reviews[len(reviews)-1]), "On `list.txt`, in reply to a thread:\n\n```\nrow 4\n```\n\nStill so")
}
