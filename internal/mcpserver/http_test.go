package mcpserver

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/daemon"
	"deskhand/internal/testdesk"
)

const token = "a token of this test"

type bearer struct{ *http.Transport }

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return b.Transport.RoundTrip(r)
}

// listen serves HTTP until stop is called, or the test ends.
func listen(t *testing.T, s *standIn) (url string, transport *http.Transport, stop func()) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- ServeHTTP(ctx, l, token, s.options())
		close(ended)
	}()
	transport = new(http.Transport)
	stop = func() {
		cancel()
		must(t, <-ended)
		transport.CloseIdleConnections()
	}
	t.Cleanup(stop)
	return "http://" + l.Addr().String() + "/mcp", transport, stop
}

func TestHTTPAdmitsOnlyTheTokenAndNoWebPage(t *testing.T) {
	url, transport, _ := listen(t, newStandIn())
	for name, c := range map[string]struct {
		authorization, origin, host string
		want                        int
	}{
		"the token":          {authorization: "Bearer " + token, want: http.StatusOK},
		"no token":           {want: http.StatusUnauthorized},
		"an empty token":     {authorization: "Bearer ", want: http.StatusUnauthorized},
		"another token":      {authorization: "Bearer " + token + "s", want: http.StatusUnauthorized},
		"a web page":         {authorization: "Bearer " + token, origin: "https://page.example", want: http.StatusForbidden},
		"a page on loopback": {authorization: "Bearer " + token, origin: "http://127.0.0.1:1", want: http.StatusForbidden},
		"a rebound name":     {authorization: "Bearer " + token, origin: "http://page.example", host: "page.example", want: http.StatusForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(initialize))
			must(t, err)
			req.Header = http.Header{
				"Authorization": {c.authorization}, "Origin": {c.origin},
				"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			}
			if c.host != "" {
				req.Host = c.host
			}
			resp, err := transport.RoundTrip(req)
			must(t, err)
			defer resp.Body.Close()
			if body, _ := io.ReadAll(resp.Body); resp.StatusCode != c.want {
				t.Errorf("%s: %s", resp.Status, body)
			}
		})
	}
}

func TestEachHTTPSessionIsAClientOfItsOwn(t *testing.T) {
	s := newStandIn()
	url, transport, stop := listen(t, s)
	connect := func(name string) *mcp.ClientSession {
		session, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(t.Context(),
			&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer{transport}}, MaxRetries: -1}, nil)
		must(t, err)
		t.Cleanup(func() { _ = session.Close() })
		return session
	}
	call := func(session *mcp.ClientSession, text string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "a", Arguments: map[string]string{"text": text}})
		must(t, err)
		return result.Content[0].(*mcp.TextContent).Text
	}
	one, two := connect("one"), connect("two")
	if got := call(one, strings.Repeat("x", 5*daemon.MaxRequest)); !strings.HasPrefix(got, "invalid_arguments: ") {
		t.Errorf("over the limit: %s", got)
	}
	if a, b := call(one, ""), call(two, ""); !strings.HasPrefix(a, "one called") || !strings.HasPrefix(b, "two called") {
		t.Errorf("got %q and %q", a, b)
	}
	must(t, one.Close())
	testdesk.EventuallyEqual(t, "closed callers", 1, s.closed.Load)

	go func() { _, _ = two.CallTool(t.Context(), &mcp.CallToolParams{Name: "hang"}) }()
	testdesk.EventuallyEqual(t, "running calls", 1, s.hanged.Load)
	if stop(); s.hanged.Load() != 0 || s.closed.Load() != 2 {
		t.Error("a call outlived the server")
	}
}
