package console

import (
	"io/fs"
	"net/http"
	"path"

	"github.com/lensgate/lensgate/internal/ui/page"
)

// serveAssets serves each script under its own name, and all the style sheets as one, in the order of their names.
func serveAssets(mux *http.ServeMux) {
	serve := func(name, kind string, content []byte) {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind+"; charset=utf-8")
			_, _ = w.Write(content)
		})
	}
	style := []byte(page.Style)
	// The files are built into the program, so reading them cannot fail.
	files, _ := fs.ReadDir(web, "web")
	for _, file := range files {
		content, _ := web.ReadFile("web/" + file.Name())
		switch path.Ext(file.Name()) {
		case ".js":
			serve(file.Name(), "text/javascript", content)
		case ".css":
			style = append(style, content...)
		}
	}
	serve("console.css", "text/css", style)
}
