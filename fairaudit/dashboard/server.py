"""Start the dashboard."""

from streamlit.web.cli import main as streamlit

from fairaudit.paths import APP_FOLDER


def serve(port: int | None, browser: bool) -> None:
    """Streamlit reads the privacy settings from the .streamlit folder beside app.py."""
    options = [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (not browser)
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="fairaudit")
