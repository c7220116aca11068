pub fn report() -> anyhow::Result<()> {
    anyhow::bail!("unfinished")
}
