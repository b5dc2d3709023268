package policy

import (
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// macOS keeps passwords and grants in panes of apps that are otherwise harmless.
// Only the title tells which pane shows, so these hold in English and Chinese.
var (
	passwordPanes = []string{"passwords", "密码", "密碼"}
	privacyPanes  = []string{
		"privacy & security", "security & privacy", "隐私与安全性", "安全性与隐私", "隱私權與安全性",
		"accessibility", "辅助功能", "輔助使用", "full disk access", "完全磁盘访问权限", "input monitoring", "输入监控",
		"screen recording", "屏幕录制", "screen & system audio recording", "录屏与系统录音", "automation", "自动化",
	}
)

// isPane reports whether w is one of these panes of System Settings. Safari's
// settings have a pane for passwords too.
func isPane(w desktop.Window, titles []string) bool {
	title := strings.ToLower(w.Title)
	return slices.Contains(titles, title) &&
		(w.AppID == "com.apple.systempreferences" || w.AppID == "com.apple.Safari" && slices.Contains(passwordPanes, title))
}
