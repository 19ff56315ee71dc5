"""python -m tools.manual: write the manual's generated tables and the JSON Schema again."""

from tools.manual.pages import generated_files

for file, text in generated_files().items():
    if file.read_text("utf-8") != text:
        file.write_text(text, "utf-8")
        print(f"Wrote {file}")
