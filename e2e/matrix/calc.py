"""Answers each line of input with what Calc holds, asked through its own API."""

import json
import sys
import time

import uno

local = uno.getComponentContext()
resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
for attempt in range(600):
    try:
        office = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext")
        break
    except Exception:
        time.sleep(0.1)
desktop = office.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", office)
document = desktop.Components.createEnumeration().nextElement()
view = document.CurrentController

for line in sys.stdin:
    sheet = view.ActiveSheet
    if line.strip():
        view.setFirstVisibleRow(0)
        view.select(sheet.getCellRangeByName(line.strip()))
        view.select(document.createInstance("com.sun.star.sheet.SheetCellRanges"))
    selection = view.Selection
    cell = selection.getCellByPosition(0, 0) if hasattr(selection, "getCellByPosition") else None
    print(json.dumps({
        "selection": selection.AbsoluteName.replace(f"${sheet.Name}.", "").replace("$", ""),
        "cells": {f"A{n + 1}": sheet.getCellByPosition(0, n).String for n in range(6)},
        "font": cell.CharFontName if cell else "",
        "bold": bool(cell and cell.CharWeight > 100),
        "top": view.getFirstVisibleRow(),
        "sheet": sheet.Name,
    }), flush=True)
