"""The fonts that come with reportgen's dependencies, so that a bare server needs none."""

from pathlib import Path

import font_source_sans_pro
import pylopdf_fonts_ko

REGULAR = Path(font_source_sans_pro.font_files_ttf["SourceSansPro"])
BOLD = Path(font_source_sans_pro.font_files_ttf["SourceSansProSemibold"])
HANGUL = pylopdf_fonts_ko.sans_path()
