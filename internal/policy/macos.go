package policy

import (
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// macOS keeps passwords and grants in panes of apps that are otherwise harmless,
// and only the title tells which pane shows.

// passwordPanes are in System Settings up to macOS 14, and in Safari's settings.
var passwordPanes = []string{
	"passwords", "密码", "密碼", "パスワード", "암호", "mots de passe", "passwörter", "contraseñas", "password", "senhas",
	"palavras-passe", "wachtwoorden", "lösenord", "adgangskoder", "passord", "salasanat", "hasła", "hesla", "parolalar",
	"пароли", "паролі", "kata sandi", "mật khẩu",
}

// plainPanes are the panes of System Settings that grant nothing. The others are
// dozens, change with each release and come in every language, and some take a
// single click. So a title that is not known to be harmless counts as one of them.
var plainPanes = []string{
	"general", "about", "appearance", "displays", "wallpaper", "screen saver", "desktop & screen saver", "desktop & dock",
	"dock & menu bar", "control center", "menu bar", "sound", "notifications", "focus", "battery", "energy", "energy saver",
	"keyboard", "mouse", "trackpad", "printers & scanners", "date & time", "language & region", "storage", "wi-fi", "bluetooth",

	"通用", "关于本机", "外观", "显示器", "墙纸", "屏幕保护程序", "桌面与屏幕保护程序", "桌面与程序坞", "程序坞与菜单栏", "控制中心",
	"菜单栏", "声音", "通知", "专注模式", "电池", "能源", "节能", "键盘", "鼠标", "触控板", "打印机与扫描仪", "日期与时间",
	"语言与地区", "储存空间", "无线局域网", "蓝牙",

	"一般", "關於", "外觀", "顯示器", "背景圖片", "螢幕保護程式", "桌面與dock", "選單列", "聲音", "專注模式", "電池", "鍵盤", "滑鼠",
	"觸控式軌跡板", "印表機與掃描器", "日期與時間", "語言與地區", "儲存空間", "藍牙",

	"général", "informations", "apparence", "moniteurs", "fond d’écran", "économiseur d’écran", "bureau et dock",
	"centre de contrôle", "barre des menus", "son", "concentration", "batterie", "clavier", "souris", "imprimantes et scanners",
	"date et heure", "langue et région", "stockage",
}

// paneOf returns w's title as the lists have it. Apple's titles hold spaces and
// hyphens that do not break.
func paneOf(w desktop.Window) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(w.Title), "\u2011", "-")), " ")
}

const systemSettings = "com.apple.systempreferences"

func showsPasswords(w desktop.Window) bool {
	return (w.AppID == systemSettings || w.AppID == "com.apple.Safari") && slices.Contains(passwordPanes, paneOf(w))
}

func mayGrant(w desktop.Window) bool {
	return w.AppID == systemSettings && !slices.Contains(plainPanes, paneOf(w))
}
