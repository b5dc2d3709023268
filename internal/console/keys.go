package console

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"sync"
	"time"
)

const ticketLife = 5 * time.Minute

// keys decides who may use the page. A link is seen by the address bar, the
// history and the list of processes, so it holds only a ticket. A ticket buys the
// token once, and the token appears nowhere but in the page's requests.
type keys struct {
	token string

	mu      sync.Mutex
	tickets map[[sha256.Size]byte]time.Time // by hash, so that a look-up's timing tells nothing
}

func newKeys() *keys {
	return &keys{token: rand.Text(), tickets: map[[sha256.Size]byte]time.Time{}}
}

func (k *keys) issue() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.tickets, func(_ [sha256.Size]byte, expiry time.Time) bool { return time.Now().After(expiry) })
	ticket := rand.Text()
	k.tickets[sha256.Sum256([]byte(ticket))] = time.Now().Add(ticketLife)
	return ticket
}

func (k *keys) redeem(ticket string) (token string, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	hash := sha256.Sum256([]byte(ticket))
	expiry := k.tickets[hash]
	delete(k.tickets, hash)
	if time.Now().After(expiry) {
		return "", false
	}
	return k.token, true
}

func (k *keys) admits(authorization string) bool {
	return subtle.ConstantTimeCompare([]byte(authorization), []byte("Bearer "+k.token)) == 1
}
