"""The dashboard: `streamlit run app.py`."""

from fairaudit.dashboard.shell import navigate

navigate()
