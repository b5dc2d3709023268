package policy

import (
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// credentialManagers are the titles of Windows' own store of passwords, which
// shows in a window of the file manager or of rundll32.
var credentialManagers = []string{
	"credential manager", "stored user names and passwords", "凭据管理器", "存储的用户名和密码", "認證管理員", "資格情報マネージャー",
	"자격 증명 관리자", "gestionnaire d’identification", "gestionnaire d'identification", "anmeldeinformationsverwaltung",
	"administrador de credenciales", "gestione credenziali", "gerenciador de credenciais", "диспетчер учетных данных",
}

// isCredentialManager allows for a title that is the page's whole path, or ends in the app's name.
func isCredentialManager(w desktop.Window) bool {
	title := strings.ToLower(w.Title[strings.LastIndex(w.Title, `\`)+1:])
	page, _, _ := strings.Cut(title, " - ")
	return MatchApp([]string{"explorer", "rundll32"}, w.AppID) && slices.Contains(credentialManagers, page)
}
