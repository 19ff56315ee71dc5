from tools.schema.generate import SCHEMA_FILE, schema_text

SCHEMA_FILE.write_text(schema_text(), "utf-8")
print(f"Wrote {SCHEMA_FILE}")
