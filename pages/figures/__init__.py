"""Pure functions from results to plotly figures. Figures are plain dicts, which are quick to build."""
