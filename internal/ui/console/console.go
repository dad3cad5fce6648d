// Package console serves a change to a browser on this machine. Pages are rendered
// here; a small script sends forms, moves through the steps, and polls for "news": the
// parts of its page that have changed.
package console

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
)

//go:embed web
var web embed.FS

// A Console serves one desk.
type Console struct {
	// URL holds the token, without which nothing is served.
	URL string

	desk      *desk.Desk
	lifetime  context.Context
	listener  net.Listener
	templates *template.Template
	// agentToken lets an MCP server of this user leave an outline, and do nothing else.
	token, agentToken string

	views views
	// forgeWanted wakes [Console.followForge].
	forgeWanted chan struct{}
}

// Listen reads the change, and opens a port on loopback: any, if port is 0. The
// console lasts as long as ctx.
func Listen(ctx context.Context, d *desk.Desk, port int) (*Console, error) {
	c := &Console{desk: d, lifetime: ctx, token: strings.ToLower(rand.Text()), agentToken: strings.ToLower(rand.Text())}
	c.templates = template.Must(page.Templates().Funcs(template.FuncMap{"opening": firstWords}).ParseFS(web, "web/*.html"))
	c.forgeWanted = make(chan struct{})
	c.views.desk, c.views.lifetime = d, ctx
	_, err := c.views.present()
	if err != nil {
		return nil, err
	}
	c.listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --port", err)
	}
	d.Conversation(ctx)
	// The file tells an MCP server where to leave outlines. If it cannot be written, only those are missed.
	_ = os.WriteFile(addressFile(d), fmt.Appendf(nil, "http://%s/%s/outline", c.listener.Addr(), c.agentToken), 0o600)
	c.URL = fmt.Sprintf("http://%s/%s/", c.listener.Addr(), c.token)
	return c, nil
}

// Serve returns once the console's context has ended, and all that it started has.
func (c *Console) Serve() error {
	server := &http.Server{Handler: c.guard(c.routes()), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(c.lifetime, func() { _ = server.Close() })()
	defer c.desk.Wait()
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(c.lifetime)
	defer stop()
	following.Go(func() { c.followForge(ctx) })
	defer func() { _ = os.Remove(addressFile(c.desk)) }()
	if err := server.Serve(c.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard admits only this machine's browser, on this console's own pages. The token is
// in the path and not in a cookie, which every other port of this host would be sent.
func (c *Console) guard(routes http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(c.listener.Addr().String())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentSecurityPolicy)
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
		given, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		hasToken := func(token string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1 }
		origin := r.Header.Get("Origin")
		isOtherHost := r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port
		isOtherOrigin := origin != "" && origin != "http://"+r.Host
		switch {
		case isOtherHost || isOtherOrigin:
			http.Error(w, "This console answers only its own pages, on this machine.", http.StatusForbidden)
		case hasToken(c.agentToken) && rest == "outline" && r.Method == http.MethodPost:
			c.takeOutline(w, r)
		case !hasToken(c.token):
			http.Error(w, "Open the address that lensgate serve printed.", http.StatusUnauthorized)
		case r.Method != http.MethodGet && origin == "":
			http.Error(w, "Only a page of this console can do that.", http.StatusForbidden)
		default:
			http.StripPrefix("/"+c.token, routes).ServeHTTP(w, r)
		}
	})
}

// A request is one call from a page, about the view that the page was made from.
type request struct {
	*http.Request
	*view
}

// A reply names a template and its data. With no name, data is sent as JSON.
type reply struct {
	template string
	data     any
}

// A handler answers one route.
type handler = func(request) (reply, error)

func (c *Console) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range c.tabRoutes() {
		// These are about the change as it is now, whichever view the page was made from.
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { c.respond(w, r, "", handle) })
	}
	for pattern, handle := range c.changeRoutes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { c.respond(w, r, r.FormValue("v"), handle) })
	}
	serveAssets(mux)
	return mux
}

// tabRoutes are the routes of every tab but Changes, and of their buttons.
func (c *Console) tabRoutes() map[string]handler {
	return map[string]handler{
		"GET /{$}":      c.summary,
		"GET /reviews":  c.reviews,
		"GET /regions":  c.regions,
		"GET /news":     c.news,
		"POST /refresh": c.refresh,
		"POST /show":    c.show,
		"POST /review":  c.review,
		"POST /stop":    c.stop,
		"POST /fix":     c.fix,
		"POST /waive":   c.waive,
		"POST /apply":   c.apply,
		"POST /answer":  c.answerQuestion,
		"POST /test":    c.test,
		"POST /reading": c.reading,
	}
}

// respond runs a handler on the view of some version, or on the present view if version is "".
func (c *Console) respond(w http.ResponseWriter, r *http.Request, version string, handle handler) {
	var out reply
	var body bytes.Buffer
	v, err := c.views.byVersion(version)
	if err == nil {
		out, err = handle(request{r, v})
	}
	if err == nil && out.template == "" {
		w.Header().Set("Content-Type", "application/json")
		err = json.NewEncoder(&body).Encode(out.data)
	} else if err == nil {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		err = c.templates.ExecuteTemplate(&body, out.template, out.data)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	_, _ = body.WriteTo(w)
}

// renderPart renders a template for use inside another.
func (c *Console) renderPart(name string, data any) template.HTML {
	var b strings.Builder
	if err := c.templates.ExecuteTemplate(&b, name, data); err != nil {
		return template.HTML(template.HTMLEscapeString(err.Error()))
	}
	return template.HTML(b.String())
}
