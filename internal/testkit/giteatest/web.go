package giteatest

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
)

// A Remark is a comment on a line, as the API gives it.
type Remark struct {
	ID      int64
	Review  int64 `json:"pull_request_review_id"`
	Path    string
	Line    int `json:"position"`
	OldLine int `json:"original_position"`
	Body    string
}

// Remarks lists the comments on lines, review by review.
func (p *Pull) Remarks() (all []Remark) {
	p.t.Helper()
	var reviews []struct{ ID int64 }
	p.Do(Owner, fmt.Sprintf("GET /pulls/%d/reviews", p.Number), nil, &reviews)
	for _, review := range reviews {
		var remarks []Remark
		p.Do(Owner, fmt.Sprintf("GET /pulls/%d/reviews/%d/comments", p.Number, review.ID), nil, &remarks)
		all = append(all, remarks...)
	}
	return all
}

// Reply answers a remark through the form of the pull request's page, as a person does. The API has no such call.
func (p *Pull) Reply(login string, to int64, body string) {
	p.t.Helper()
	for _, remark := range p.Remarks() {
		if remark.ID != to {
			continue
		}
		side := "proposed"
		if remark.OldLine != 0 {
			side = "previous"
		}
		form := url.Values{
			"origin": {"timeline"}, "reply": {fmt.Sprint(remark.Review)}, "single_review": {"true"}, "content": {body},
			"path": {remark.Path}, "side": {side}, "line": {fmt.Sprint(remark.Line + remark.OldLine)},
		}
		p.submit(p.signIn(login), fmt.Sprintf("/%s/pulls/%d/files/reviews/comments", p.Name, p.Number), form)
		return
	}
	p.t.Fatalf("there is no remark %d", to)
}

// ApproveRun lets the repository's first run start. A stranger's waits for that.
func (p *Pull) ApproveRun() {
	p.t.Helper()
	p.Await("a run", func() bool {
		var runs struct {
			Count int `json:"total_count"`
		}
		p.Do(Owner, "GET /actions/runs", nil, &runs)
		return runs.Count > 0
	})
	p.submit(p.signIn(Owner), "/"+p.Name+"/actions/runs/1/approve", url.Values{})
}

func (p *Pull) signIn(login string) *http.Client {
	p.t.Helper()
	jar, _ := cookiejar.New(nil) // it fails only for its options
	browser := &http.Client{Jar: jar}
	p.submit(browser, "/user/login", url.Values{"user_name": {login}, "password": {Password}})
	return browser
}

func (p *Pull) submit(browser *http.Client, path string, form url.Values) {
	p.t.Helper()
	site, _ := url.Parse(p.URL) // we made it
	for _, cookie := range browser.Jar.Cookies(site) {
		if cookie.Name == "_csrf" {
			form.Set(cookie.Name, cookie.Value)
		}
	}
	response, err := browser.PostForm(p.URL+path, form)
	if err != nil {
		p.t.Fatal(err)
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		p.t.Fatalf("POST %s: %s", path, response.Status)
	}
}
