package console

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a POST if there is a body, and otherwise a GET. headers are names and values in turn.
func send(t *testing.T, address, body string, headers ...string) response {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	got, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer got.Body.Close()
	text, _ := io.ReadAll(got.Body)
	return response{got.StatusCode, got.Header, string(text)}
}

func TestServerAnswersOnlyItsOwnPage(t *testing.T) {
	f := newFixture(t)
	call[any](f, "settings", object{"enabled": false})
	base, ticket, _ := strings.Cut(f.link(), "#")
	address, _ := url.Parse(base)
	if address.Hostname() != "127.0.0.1" {
		t.Fatalf("the page is at %s", base)
	}
	login := `{"ticket": "` + ticket + `"}`
	var token struct{ Value string }
	if err := json.Unmarshal([]byte(send(t, base+"call/login", login).body), &token); err != nil || token.Value == "" {
		t.Fatalf("the ticket bought no token: %v", err)
	}
	if r := send(t, base+"call/login", login); r.status != http.StatusUnauthorized || strings.Contains(r.body, token.Value) {
		t.Errorf("a spent ticket gave %+v", r)
	}

	const auth, turnOn = "Authorization", `{"enabled": true}`
	bearer := "Bearer " + token.Value
	for name, c := range map[string]struct {
		status  int
		body    string
		headers []string
	}{
		"no token":            {401, turnOn, nil},
		"the ticket as token": {401, turnOn, []string{auth, "Bearer " + ticket}},
		"half the token":      {401, turnOn, []string{auth, bearer[:20]}},
		"another host name":   {403, turnOn, []string{auth, bearer, "Host", "site.test:" + address.Port()}},
		"another origin":      {403, turnOn, []string{auth, bearer, "Origin", "http://site.test"}},
		"another port":        {403, turnOn, []string{auth, bearer, "Origin", "http://127.0.0.1:1"}},
		"an opaque origin":    {403, turnOn, []string{auth, bearer, "Origin", "null"}},
		"a GET":               {404, "", []string{auth, bearer}},
		"over the limit":      {413, turnOn + strings.Repeat(" ", maxRequest), []string{auth, bearer}},
	} {
		if r := send(t, base+"call/settings", c.body, c.headers...); r.status != c.status || f.now().Settings.Enabled {
			t.Fatalf("%s: got %d %s, want %d and the switch off", name, r.status, r.body, c.status)
		}
	}
	if r := send(t, base+"call/settings", turnOn, auth, bearer, "Origin", "http://"+address.Host); !f.now().Settings.Enabled {
		t.Errorf("the page's own call gave %+v", r)
	}
}

func TestRepliesForbidFramingAndCaching(t *testing.T) {
	base, _, _ := strings.Cut(newFixture(t).link(), "#")
	for _, path := range []string{"", "mount.js", "icon.svg", "missing"} {
		h := send(t, base+path, "").header
		policy := h.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") ||
			strings.Contains(policy, "unsafe") || strings.Contains(policy, "sandbox") == (path == "") ||
			h.Get("Cache-Control") != "no-store" || h.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("/%s has the headers %v", path, h)
		}
	}
	if r := send(t, base, "", "Host", "site.test"); r.status != http.StatusForbidden {
		t.Errorf("under another host name, the page gave %d", r.status)
	}
}

func TestTicketExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeys()
		timely, late := k.issue(), k.issue()
		time.Sleep(ticketLife - time.Second)
		_, first := k.redeem(timely)
		time.Sleep(2 * time.Second)
		_, second := k.redeem(late)
		if _, empty := k.redeem(""); !first || second || empty {
			t.Errorf("accepted: in time %v, late %v, empty %v", first, second, empty)
		}
	})
}
