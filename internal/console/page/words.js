import en from "./lang/en.js";
import fr from "./lang/fr.js";
import zhHans from "./lang/zh-hans.js";
import zhHant from "./lang/zh-hant.js";

/** @typedef {keyof typeof en} Key */

/** The policy gate refuses any window whose title or accessibility tree holds these words. They are never translated. */
export const MARKER = "deskhand · Computer";

/** The type checker makes sure that each language has every phrase. */
export const languages = { en, "zh-Hans": zhHans, "zh-Hant": zhHant, fr };

/**
 * Returns the first of the wanted languages that the page speaks, with the locale for dates and numbers.
 * @param {readonly string[]} wanted BCP 47 tags.
 * @returns {[keyof typeof languages, string]}
 */
function match(wanted) {
  for (const tag of wanted) {
    try {
      const { language, script } = new Intl.Locale(tag).maximize();
      if (language === "zh") return [script === "Hant" ? "zh-Hant" : "zh-Hans", tag];
      if (language === "en" || language === "fr") return [language, tag];
    } catch {
      // A malformed tag asks for nothing.
    }
  }
  return ["en", "en"];
}

/** Words gives phrases, times and amounts in one language. */
export class Words {
  #locale;
  #clock;
  /** @type {Record<string, string>} */
  #phrases;

  /** @param {readonly string[]} wanted */
  constructor(wanted) {
    const [language, locale] = match(wanted);
    this.language = language;
    this.#locale = locale;
    this.#phrases = languages[this.language];
    this.#clock = new Intl.DateTimeFormat(this.#locale, { timeStyle: "short" });
  }

  /**
   * A phrase of the form "one|many" is chosen by the value n.
   * @param {Key} key
   * @param {Record<string, string | number>} [values]
   */
  say(key, values = {}) {
    const [one = "", many = one] = (this.#phrases[key] ?? key).split("|");
    const single = one === many || new Intl.PluralRules(this.#locale).select(Number(values.n)) === "one";
    return (single ? one : many).replace(/\{(\w+)\}/g, (_, name) => values[name]?.toLocaleString(this.#locale) ?? "");
  }

  /**
   * Translates a name that the daemon chose. One that is new to the page is shown as it is.
   * @param {"tool" | "outcome" | "ability" | "setting"} group
   * @param {string} name
   */
  term(group, name) {
    return this.#phrases[`${group}.${name}`] ?? name.replaceAll("_", " ");
  }

  /** @param {string | number} at */
  clock(at) {
    return this.#clock.format(new Date(at));
  }

  /**
   * @param {string | number} at
   * @param {Intl.DateTimeFormatOptions} [format]
   */
  date(at, format = { dateStyle: "medium", timeStyle: "short" }) {
    return new Date(at).toLocaleString(this.#locale, format);
  }

  /**
   * Gives the time of day, with the date unless it is today's.
   * @param {string} at
   */
  moment(at) {
    const today = new Date(at).toDateString() === new Date().toDateString();
    return this.date(at, today ? { timeStyle: "medium" } : undefined);
  }

  /**
   * @param {number} value
   * @param {string} unit
   * @param {number} [maximumFractionDigits]
   */
  amount(value, unit, maximumFractionDigits = 0) {
    return value.toLocaleString(this.#locale, { style: "unit", unit, maximumFractionDigits });
  }

  /** @param {number} seconds */
  duration(seconds) {
    if (seconds < 60) return this.amount(seconds, "second");
    const minutes = Math.round(seconds / 60);
    const hours = minutes >= 60 && this.amount(Math.floor(minutes / 60), "hour");
    return [hours, minutes % 60 && this.amount(minutes % 60, "minute")].filter(Boolean).join(" ");
  }

  /** @param {number} bytes */
  size(bytes) {
    return bytes < 1e6 ? this.amount(bytes / 1e3, "kilobyte") : this.amount(bytes / 1e6, "megabyte", 1);
  }
}
