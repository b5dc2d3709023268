package console

import (
	"cmp"
	"context"
	"embed"
	"path"

	"deskhand/internal/desktop"
)

//go:embed page
var pageFiles embed.FS

const indexFile = "index.html"

// A file is one of the page's own files.
type file struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type assetParams struct{ Name string }

// asset returns a file such as "mount.js", for a host to serve the page's modules itself.
func asset(_ context.Context, p assetParams) (file, error) {
	name := cmp.Or(p.Name, indexFile)
	text, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		return file{}, desktop.NotFound.Errorf("the page has no file %.80q. Its modules start at mount.js", name)
	}
	// Package mime would ask the system, and some Windows registries call a script plain text.
	types := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
	return file{Type: types[path.Ext(name)] + "; charset=utf-8", Text: string(text)}, nil
}
