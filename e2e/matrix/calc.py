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
    spot = sheet.getCellRangeByName("C5")
    if line.strip() == "reset":
        spot.String, spot.CellBackColor = "old", 0xFF0000
        sheet.getCellRangeByName("A1").CharWeight = 100
        view.setFirstVisibleRow(0)
        view.select(sheet.getCellRangeByName("A1"))
        view.select(document.createInstance("com.sun.star.sheet.SheetCellRanges"))
    print(json.dumps({
        "selection": view.Selection.AbsoluteName.replace(f"${sheet.Name}.", "").replace("$", ""),
        "first": sheet.getCellRangeByName("A1").String,
        "spot": spot.String,
        "red": spot.CellBackColor == 0xFF0000,
        "bold": sheet.getCellRangeByName("A1").CharWeight > 100,
        "top": view.getFirstVisibleRow(),
        "sheet": sheet.Name,
    }), flush=True)
