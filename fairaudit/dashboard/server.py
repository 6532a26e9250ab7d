"""Start the dashboard."""

from streamlit.web.cli import main as streamlit

from fairaudit.paths import APP_FOLDER


def serve(port: int | None, browser: bool) -> None:
    """Streamlit reads the privacy settings from the .streamlit folder beside app.py."""
    options = [] if port is None else [f"--server.port={port}"]
    if not browser:
        options.append("--server.headless=true")
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="fairaudit")
